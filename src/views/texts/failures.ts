import type { Failure, FailureKind } from "../../core/events/reply.ts";
import type { Ending, LimitCause } from "../../core/events.ts";
import { formatTime } from "../../util/format.ts";
import { compose, type Phrase, t } from "../../util/phrase.ts";

export const RAISE_WINDOW = t(
  "Increase the context window on the server, to 32768 if you can (Ollama: OLLAMA_CONTEXT_LENGTH; llama.cpp: -c).",
  "请在服务端调大上下文窗口，最好到 32768（Ollama：OLLAMA_CONTEXT_LENGTH；llama.cpp：-c）。",
);

export const GET_TOOLS = t(
  "Choose a model that is trained to call tools, and check that tool calling is enabled on its server (vLLM: --enable-auto-tool-choice; llama.cpp: --jinja). To only chat with this one, set tools = false under [model] in config.toml.",
  "请换用经过工具调用训练的模型，并确认服务端已开启该功能（vLLM：--enable-auto-tool-choice；llama.cpp：--jinja）。如果只想和这个模型聊天，请在 config.toml 的 [model] 下设置 tools = false。",
);

/** For each kind of failure: what happened, and what the user can do next. */
const KINDS: Record<FailureKind, [Phrase, Phrase]> = {
  key: [
    t("The key was refused", "密钥被拒绝"),
    t(
      "Check that it is an API key for this endpoint, and that you copied all of it.",
      "请确认它是这个接口的 API 密钥，并且复制完整。",
    ),
  ],
  balance: [
    t("The account is out of credit or quota", "账户余额或额度不足"),
    t("Add credit, or switch to another endpoint.", "请充值，或换一个接口。"),
  ],
  model: [
    t("The endpoint does not serve this model", "接口不提供这个模型"),
    t("See reins models, and choose one with -m or /model.", "请用 reins models 查看，再用 -m 或 /model 选择。"),
  ],
  moderation: [
    t("The provider's content filter blocked the request or the reply", "请求或回复被服务商的内容审核拦截"),
    t(
      "Undo the turn with /undo and reword your message, or switch model.",
      "请用 /undo 撤销这一回合后换个说法，或更换模型。",
    ),
  ],
  forbidden: [
    t("Access was denied", "访问被拒绝"),
    t(
      "Check the key's permissions, and whether the provider serves your region.",
      "请检查密钥的权限，以及服务商是否支持你所在的地区。",
    ),
  ],
  path: [
    t("There is no API at this URL", "这个地址上没有 API"),
    t(
      "Copy the base URL from the provider's docs; it usually ends in /v1.",
      "请从服务商文档复制接口地址，通常以 /v1 结尾。",
    ),
  ],
  refused: [
    t("The request was refused", "请求被拒绝"),
    t("Run reins doctor; reins trace shows the full error.", "请运行 reins doctor；reins trace 可查看完整的错误。"),
  ],
  overflow: [
    t("The conversation does not fit the model's window", "对话超出了模型的上下文窗口"),
    t("Use /undo or /new, or choose a model with a larger window.", "请使用 /undo 或 /new，或换用窗口更大的模型。"),
  ],
  busy: [
    t("The endpoint is busy or rate-limited", "接口繁忙或触发限流"),
    t("Wait a little, then try again.", "请稍后重试。"),
  ],
  server: [t("The server failed", "服务器出错"), t("Try again later, or switch model.", "请稍后重试，或更换模型。")],
  network: [
    t("The endpoint cannot be reached", "无法连接到接口"),
    t("Check the URL and your network, or run reins doctor.", "请检查地址和网络，也可运行 reins doctor。"),
  ],
  stalled: [
    t("The endpoint stopped responding", "接口长时间没有响应"),
    t(
      "Try again. For a slow model, raise idle_timeout_s under [model].",
      "请重试；如果模型本身较慢，可调大 [model] 下的 idle_timeout_s。",
    ),
  ],
  dropped: [
    t("The connection ended before the reply was complete", "回复中途断开"),
    t(
      "Try again. If this happens every time, set accept_unfinished = true under [model].",
      "请重试；如果每次都这样，可在 [model] 下设置 accept_unfinished = true。",
    ),
  ],
  empty: [t("The model gave no answer", "模型没有给出回答"), t("Try again, or switch model.", "请重试，或更换模型。")],
  endless: [
    t("The reply exceeded 4 million characters and was stopped", "回复超过 400 万字符，已被中止"),
    t("Set max_output_tokens under [model], or switch model.", "请在 [model] 下设置 max_output_tokens，或更换模型。"),
  ],
  looping: [
    t("The model kept writing the same passage, and was stopped", "模型不断重复同一段内容，已被中止"),
    t("Reword your message, or choose a larger model.", "请换个说法重试，或换用更大的模型。"),
  ],
  truncated: [t("The server read only part of the conversation", "服务端只读取了对话的一部分"), RAISE_WINDOW],
  planLimit: [
    t("The plan's usage limit has been reached", "已达到套餐的用量上限"),
    t("Wait until it resets, or switch to another endpoint with /model.", "请等待额度重置，或用 /model 换一个接口。"),
  ],
  proxy: [
    t("A proxy did not let the request through", "请求没能通过代理"),
    t(
      "Check that the proxy is running and that its login is correct, as in http://user:password@host:port.",
      "请确认代理正在运行，并检查它的登录信息，例如 http://user:password@host:port。",
    ),
  ],
  noTools: [t("This model cannot call tools here", "这个模型在此接口上不能调用工具"), GET_TOOLS],
  badCalls: [t("The model keeps sending invalid tool calls", "模型发出的工具调用一直无法使用"), GET_TOOLS],
  unfinished: [
    t("The model keeps announcing a step without taking it", "模型一再宣布下一步，却没有动手"),
    t(
      "The task is not finished. Tell the model to continue, or try another model.",
      "任务尚未完成。可以让模型继续，或换一个模型。",
    ),
  ],
  cutOff: [
    t("The answer keeps being cut off at the output limit", "回答一再因达到输出上限而被截断"),
    t("Raise max_output_tokens, or ask for less at a time.", "请调高 max_output_tokens，或每次少要一些内容。"),
  ],
  thoughtTooLong: [
    t("The model's thinking used up the output limit before it answered", "模型的思考用完了输出上限，没来得及回答"),
    t(
      "Raise max_output_tokens under [model], or lower the effort with /effort.",
      "请调高 [model] 下的 max_output_tokens，或用 /effort 降低思考强度。",
    ),
  ],
  hookRefused: [
    t("A hook stopped your message", "钩子拦下了你的消息"),
    t("The model has not seen your message.", "模型没有收到这条消息。"),
  ],
  wrongAnswer: [
    t("The answer does not fit --output-schema", "回答不符合 --output-schema"),
    t("The model was asked three times to correct its answer.", "已让模型重答三次。"),
  ],
  checkFailed: [
    t("The check named by --until has not passed", "--until 指定的检查没有通过"),
    t("The work is not finished.", "工作还没有完成。"),
  ],
  sentBack: [
    t("A hook still rejects the work after the model tried three times to fix it", "钩子已让模型返工三次，仍有异议"),
    t("The work is not finished.", "工作还没有完成。"),
  ],
  gaveUp: [
    t("The model could not do this step", "模型没能完成这一步"),
    t("The later steps have not run.", "后面的步骤没有执行。"),
  ],
  internal: [
    t("Reins itself failed", "Reins 内部出错"),
    t("Please report it, with the page from reins trace --html.", "请附上 reins trace --html 生成的页面向我们反馈。"),
  ],
};

/** Tells the user about a mistake that Reins asked the model to correct. */
export const MISTAKES = {
  stoppedEarly: t(
    "The model seems to have stopped before the work was done. Reins asked it to try again.",
    "模型似乎没做完就停下了，已请它再试一次。",
  ),
  falseClaim: t(
    "The model reported success, but its last call failed. Reins asked it to correct its answer.",
    "模型声称已完成，但它的最后一次调用失败了，已请它更正。",
  ),
  leak: t(
    "The model wrote a tool call as text, so nothing ran. Reins asked it to send a real tool call.",
    "模型把工具调用写成了文本，因此没有执行；已请它重新正式调用。",
  ),
  announced: t(
    "The model announced a step and did not take it. Reins asked it to continue.",
    "模型说了下一步却没有动手，已请它继续。",
  ),
  cutOff: t(
    "The answer was cut off at the output limit. Reins asked the model to continue.",
    "回答因达到输出上限而被截断，已请模型接着写。",
  ),
  repeats: t(
    "The model is repeating a call. Reins told it to try something else.",
    "模型在重复同一个调用，已提醒它换个办法。",
  ),
};

const kindOf = ({ kind }: Failure): [Phrase, Phrase] => KINDS[kind] ?? KINDS.refused;

/** Summarizes a failure in one line that includes the provider's own error message. */
export const summarizeFailure = (failure: Failure): Phrase =>
  compose((language) => {
    const status = failure.status && failure.status !== 200 ? ` (${failure.status})` : "";
    return kindOf(failure)[0][language] + status + (failure.message && `${t(": ", "：")[language]}${failure.message}`);
  });

/** A subscription plan has its own base URL. At the normal URL, its key is reported as invalid or out of credit. */
function suggestPlanUrl(url = ""): Phrase | undefined {
  const glm = /^https:\/\/(open\.bigmodel\.cn|api\.z\.ai)\/api\/paas\//.exec(url);
  const qwen = /^https:\/\/dashscope(-intl)?\.aliyuncs\.com\//.exec(url);
  if (!glm && !qwen) return undefined;
  const planUrl = glm
    ? `https://${glm[1]}/api/coding/paas/v4`
    : `https://coding${qwen?.[1] ?? ""}.dashscope.aliyuncs.com/v1`;
  return t(
    `If you subscribe to a Coding Plan, use its own base URL instead: ${planUrl}`,
    `如果你订阅的是 Coding Plan，请改用套餐专属的接口地址：${planUrl}`,
  );
}

/** Explains a failure and how to fix it. `keyOrigin` says where the key came from. */
export function explainFailure(failure: Failure, keyOrigin?: Phrase): Phrase {
  const { url, proxy, kind, resetAt } = failure;
  const lines = [
    summarizeFailure(failure),
    resetAt && t(`Try again at ${formatTime(resetAt)}, local time.`, `请在本地时间 ${formatTime(resetAt)} 之后重试。`),
    url && t(`URL: ${url}`, `地址：${url}`),
    proxy &&
      t(
        `Through the proxy ${proxy} (set by HTTPS_PROXY, HTTP_PROXY or ALL_PROXY; NO_PROXY exempts a host).`,
        `经由代理 ${proxy}（来自 HTTPS_PROXY、HTTP_PROXY 或 ALL_PROXY；可用 NO_PROXY 排除主机）。`,
      ),
    kind === "key" && keyOrigin && t(`The key comes from ${keyOrigin.en}.`, `密钥来自${keyOrigin.zh}。`),
    kind === "key" && !keyOrigin
      ? t(
          "No key was sent. Set one in the same place as the base URL, for example with REINS_API_KEY.",
          "没有发送密钥。请在设置接口地址的地方一并设置，例如 REINS_API_KEY。",
        )
      : kindOf(failure)[1],
    (kind === "key" || kind === "balance") && suggestPlanUrl(url),
  ];
  return compose((language) => lines.flatMap((line) => (line ? line[language] : [])).join("\n"));
}

/** Explains why a turn ended. Returns undefined if it finished normally. */
export function explainEnding(ending: Ending, keyOrigin?: Phrase): Phrase | undefined {
  if (ending.reason === "error") return explainFailure(ending.failure, keyOrigin);
  if (ending.reason !== "limit") return ending.reason === "done" ? undefined : t("Interrupted.", "已中断。");
  return LIMITS[ending.cause];
}

const LIMITS: Record<LimitCause, Phrase> = {
  steps: t(
    "Stopped at the step limit (--max-steps). The conversation can be continued.",
    "已达到步数上限（--max-steps），可以继续这个会话。",
  ),
  repeats: t(
    "Stopped: the model kept making the same call with the same result.",
    "已停止：模型反复发起同样的调用，结果也没有变化。",
  ),
  cost: t(
    "Stopped at the cost limit (--max-cost). /max-cost sets a new one.",
    "已达到费用上限（--max-cost），可以用 /max-cost 重新设置。",
  ),
  noPrice: t(
    'Stopped, because the cost limit cannot be kept: the cost is not known. Set [prices."MODEL"] in the settings, in one currency, and use an endpoint that reports its usage.',
    '已停止：费用未知，无法遵守费用上限。请在配置的 [prices."模型"] 中用同一种货币设置价格，并使用会报告用量的接口。',
  ),
  minutes: t(
    "Stopped at the time limit (--max-minutes). /max-minutes sets a new one.",
    "已达到时间上限（--max-minutes），可以用 /max-minutes 重新设置。",
  ),
};
