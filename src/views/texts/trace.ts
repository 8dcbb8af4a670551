import type { ShownChange } from "../../core/events/changes.ts";
import type { CacheBreak, Ending } from "../../core/events.ts";
import { type Phrase, plural, t } from "../../util/phrase.ts";
import type { RowStatus } from "../rows.ts";
import { VERDICTS } from "./receipt.ts";

export const STATUSES: Record<RowStatus, Phrase> = {
  stale: VERDICTS.stale,
  unchecked: VERDICTS.unchecked,
  ok: t("ok", "成功"),
  failed: t("failed", "失败"),
  denied: t("denied", "已拒绝"),
  cancelled: t("cancelled", "已取消"),
  queued: t("queued", "排队中"),
  waiting: t("waiting for you", "等你确认"),
  running: t("running", "进行中"),
};

export const ENDINGS: Record<Ending["reason"], Phrase> = {
  done: t("done", "完成"),
  limit: t("stopped", "已停止"),
  interrupted: t("interrupted", "已中断"),
  error: t("failed", "失败"),
};

export const CACHE_BREAKS: Record<CacheBreak | "expired" | "endpoint", Phrase> = {
  model: t("the model changed", "更换了模型"),
  tools: t("the tools or the system prompt changed", "工具或系统提示词有变化"),
  compaction: t("compaction", "上下文压缩"),
  undo: t("undo", "撤销"),
  expired: t("idle for over 5 minutes", "空闲超过 5 分钟"),
  endpoint: t(
    "earlier messages are unchanged, but the endpoint did not reuse them",
    "之前的消息没有变化，但接口没有复用",
  ),
};

export const CHANGES: Record<ShownChange, string> = { added: "A", changed: "M", removed: "D", renamed: "R" };

export const traceTexts = {
  you: t("You", "你"),
  model: t("model", "模型"),
  summary: t("summary", "摘要"),
  approval: t("approval", "审批"),
  retry: t("retry", "重试"),
  compaction: t("compaction", "压缩"),
  undo: t("undo", "撤销"),
  redo: t("redo", "重做"),
  turn: (n: number) => t(`Turn ${n}`, `回合 ${n}`),
  workflowStep: (n: number) => t(`Step ${n}`, `步骤 ${n}`),
  fromReins: t("Reins asks again", "Reins 再次询问"),
  undone: t("undone", "已撤销"),
  firstToken: (time: string) => t(`first token ${time}`, `首字 ${time}`),
  cached: (tokens: string) => t(`${tokens} cached`, `缓存 ${tokens}`),
  cacheMiss: (why: Phrase) => t(`cache miss: ${why.en}`, `缓存未命中：${why.zh}`),
  cutOff: t("cut off at the output limit", "达到输出上限被截断"),
  trying: (change: string) => t(`adjusted: ${change}`, `已调整：${change}`),
  makingRoom: t("after compacting", "压缩后重试"),
  countdown: (seconds: number) => t(`in ${seconds}s`, `还有 ${seconds} 秒`),
  count: (n: number, unit: "lines" | "matches" | "files") =>
    ({
      lines: t(plural(n, "line"), `${n} 行`),
      matches: t(plural(n, "hit"), `${n} 处`),
      files: t(plural(n, "file"), `${n} 个文件`),
    })[unit],
  exit: (code: number) => t(`exit ${code}`, `退出码 ${code}`),
  masked: t("secret masked", "已遮盖机密"),
  sandboxed: t("sandboxed", "沙箱内"),
  uncovered: t("no snapshot", "无快照"),
  headMoved: t("moved git HEAD", "移动了 git HEAD"),
  steps: (n: number) => t(plural(n, "step"), `${n} 步`),
  inModel: (time: string) => t(`model ${time}`, `模型 ${time}`),
  inTools: (time: string) => t(`tools ${time}`, `工具 ${time}`),
  inWaiting: (time: string) => t(`you ${time}`, `等你 ${time}`),
  inRetries: (time: string) => t(`retries ${time}`, `重试 ${time}`),
  filesChanged: (n: number) => t(`${plural(n, "file")} changed`, `改动 ${n} 个文件`),
  sections: {
    message: t("Message", "消息"),
    request: t("Request", "请求"),
    sent: t("Sent (new since the previous request)", "发送内容（上次请求之后新增的部分）"),
    system: t("System prompt", "系统提示词"),
    tools: t("Tools offered", "提供的工具"),
    reasoning: t("Reasoning", "思考过程"),
    reply: t("Reply", "回复"),
    error: t("Error", "错误"),
    raw: t("Raw response from the endpoint", "接口的原始响应"),
    arguments: t("Arguments", "参数"),
    decision: t("Who decided, and why", "由谁决定及原因"),
    result: t("What the model got", "模型收到的内容"),
    hook: t("Hook", "钩子"),
    output: t("Output", "输出"),
    diff: t("Diff", "差异"),
    files: t("Files changed", "改动的文件"),
    kept: t("Files left unchanged", "保持原样的文件"),
    compacted: t("What replaces the older messages", "用来代替较早消息的内容"),
    totals: t("Totals", "合计"),
  },
  askedBecause: (why: Phrase) => t(`asked because: ${why.en}`, `询问原因：${why.zh}`),
  inMode: (mode: string) => t(`in ${mode} mode`, `${mode} 模式`),
  page: {
    context: t("Context size by step", "每一步的上下文大小"),
    waterfall: t("Steps", "步骤"),
    cached: t("cached", "缓存命中"),
    fresh: t("not cached", "未命中缓存"),
    tools: t("tools", "工具"),
    you: t("waiting for you", "等你确认"),
    hint: t(
      "Open a row to see its details. Each bar shows when the step ran within its turn.",
      "点开任意一行查看详情。时间条按各自回合内的先后排布。",
    ),
  },
};
