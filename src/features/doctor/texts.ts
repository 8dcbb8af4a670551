import { type Phrase, plural, t } from "../../util/phrase.ts";
import { GET_TOOLS, RAISE_WINDOW } from "../../views/texts/failures.ts";

export const FINDING_MARKS = { ok: "✓", warning: "!", failed: "✗" };

export const texts = {
  baseUrl: (url: string, origin: Phrase) =>
    t(`Base URL ${url}, from ${origin.en}`, `接口地址 ${url}，来自${origin.zh}`),
  key: (origin?: Phrase) =>
    origin ? t(`Key from ${origin.en}`, `密钥来自${origin.zh}`) : t("No key is set", "没有设置密钥"),
  model: (id: string, origin: Phrase) => t(`Model ${id}, from ${origin.en}`, `模型 ${id}，来自${origin.zh}`),
  proxy: (host: string) => t(`Requests go through the proxy ${host}`, `请求经由代理 ${host}`),
  oauthToken: t(
    "The key looks like an OAuth or login token. If it is refused, create an API key in the provider's console.",
    "这个密钥看起来像 OAuth 或登录令牌。如果被拒绝，请到服务商控制台创建 API 密钥。",
  ),
  reached: (host: string) => t(`Reached ${host}`, `已连接到 ${host}`),
  listed: (id: string, n: number) =>
    t(`${id} is among the endpoint's ${plural(n, "model")}`, `${id} 在接口的 ${n} 个模型之中`),
  notListed: (id: string, nearest: string) =>
    t(
      `The endpoint does not list ${id}. Did you mean ${nearest}?`,
      `接口的模型列表中没有 ${id}，是不是想用 ${nearest}？`,
    ),
  noList: t("The endpoint lists no models, but Reins does not need the list", "接口没有提供模型列表，不影响使用"),
  awaitingReply: t(
    "Still waiting for a first reply. The server may be loading the model, or busy with another request.",
    "仍在等待第一次回复。服务端可能正在加载模型，或忙于别的请求。",
  ),
  awaitingCall: t("Still waiting for the model to answer the tool call test.", "工具调用测试中，仍在等待模型。"),
  keyAccepted: t("The key is accepted", "密钥有效"),
  noKeyNeeded: t("The endpoint needs no key", "这个接口不需要密钥"),
  otherUrl: (url: string) =>
    t(
      `The API is at ${url}. Reins remembers that; you can set it as the base URL.`,
      `API 实际位于 ${url}。Reins 已记住；你也可以直接把它设为接口地址。`,
    ),
  streams: (ms: number) => t(`Replies stream (first token after ${ms} ms)`, `流式回复正常（首个 token 用时 ${ms} ms）`),
  onePiece: t(
    "The reply was not streamed. The endpoint works, but you will not see text as it is written.",
    "回复是一次性返回的。可以使用，但看不到逐字输出。",
  ),
  forgot: (lessons: string) =>
    t(
      `Cleared the adjustments learned from rejected requests (${lessons}). Reins will learn again those that are still needed.`,
      `已清除此前因请求被拒而学到的调整（${lessons}）；仍然适用的会重新学到。`,
    ),
  speaks: (api: string) => t(`The endpoint uses the ${api} API`, `接口使用 ${api} API`),
  window: (tokens: number) => t(`The context window is ${tokens} tokens`, `上下文窗口为 ${tokens} token`),
  smallWindow: (tokens: number) =>
    t(
      `The context window is only ${tokens} tokens, so Reins will compact often. ${RAISE_WINDOW.en}`,
      `上下文窗口只有 ${tokens} token，Reins 会频繁压缩。${RAISE_WINDOW.zh}`,
    ),
  chatOnly: t(
    "Tools are off (tools = false). The model can answer about what you attach with @, and cannot change anything.",
    "工具已关闭（tools = false）。模型可以回答你用 @ 附加的内容，但不能做任何改动。",
  ),
  noToolCall: t(
    `The model answered without calling the tool.\n${GET_TOOLS.en}`,
    `模型没有调用工具就作答了。\n${GET_TOOLS.zh}`,
  ),
  roundTrip: t("The model called a tool and received its result", "模型调用了工具，并收到了结果"),
  runs: (program: string) => t(`${program} runs`, `${program} 可以运行`),
  writable: (path: string) => t(`${path} is writable`, `${path} 可以写入`),
  notWritable: (path: string, cause: string) =>
    t(
      `Nothing can be saved in ${path} (${cause}). Set REINS_HOME to a folder that you can write to.`,
      `无法写入 ${path}（${cause}）。请把 REINS_HOME 设为可写的目录。`,
    ),
  sandbox: t("The sandbox works", "沙箱工作正常"),
  allWell: t("Ready to work.", "一切就绪。"),
  kinds: {
    instructions: t("Instructions", "项目说明"),
    skill: t("Skills", "技能"),
    command: t("Command files", "命令文件"),
    agent: t("Subagents", "子代理"),
    skipped: t("Skipped", "已跳过"),
  },
  whenIn: (folder: string) => t(`loaded when the model works in ${folder}`, `模型在 ${folder} 中工作时加载`),
  storageHeading: (projects: number, home: string) =>
    t(`Stored for ${plural(projects, "project")}, in ${home}`, `已为 ${projects} 个项目保存数据，位于 ${home}`),
  conversations: (size: string) => t(`Conversations: ${size}. They never expire.`, `对话：${size}，永不过期。`),
  expiring: (snapshots: string, caches: string, outputs: string, limit: string) =>
    t(
      `Snapshots: ${snapshots}. Sandbox caches: ${caches}. Large results: ${outputs}. Limit for all three: ${limit}.`,
      `快照：${snapshots}。沙箱缓存：${caches}。大型结果：${outputs}。三者合计上限：${limit}。`,
    ),
  expiry: (unusedDays: number, goneDays: number) =>
    t(
      `Snapshots, sandbox caches and large results expire when a project has been unused for ${unusedDays} days, or for ${goneDays} days if its folder was deleted.`,
      `项目 ${unusedDays} 天未使用后，快照、沙箱缓存和大型结果会被清理；如果项目文件夹已不存在，则为 ${goneDays} 天。`,
    ),
  overLimit: t(
    "The stored data is over the limit. Reins removes the oldest data during a later conversation, or you can raise [storage] max_size_mb.",
    "存储的数据已超过上限。Reins 会在之后的对话中清理最旧的数据，你也可以调高 [storage] max_size_mb。",
  ),
  project: (size: string, name: string, isGone: boolean): Phrase =>
    t(
      `${size}  ${name}${isGone ? " (the folder is gone)" : ""}`,
      `${size}  ${name}${isGone ? "（文件夹已不存在）" : ""}`,
    ),
  rehearsalWorks: t(
    "Commands can be rehearsed (tried first in a throwaway copy).",
    "可以预演命令（先在临时副本中试运行）。",
  ),
};
