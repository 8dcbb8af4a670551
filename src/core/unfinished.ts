import type { FailureKind, Reply, ToolSpec } from "./events/reply.ts";
import { containsTextPatch, containsTextToolCall } from "./leaks.ts";

/**
 * The ways in which a reply with no calls can be unfinished. Each entry gives the note to send to the model, how many
 * times to send it, and the failure to report if that does not help.
 */
export const UNFINISHED = {
  leak: {
    note: "Your last reply wrote a tool call as text, so nothing ran. Make the call through the tool-calling interface. If you were only quoting, give your answer.",
    times: 1,
    failure: "badCalls",
  },
  cutOff: {
    note: "Your last reply was cut off by the output limit. Go on from its last character, and repeat nothing.",
    times: 3,
    failure: "cutOff",
  },
  announced: {
    note: "You announced a step and made no call. Make the call now. If nothing is left to do, give your final answer.",
    times: 2,
    failure: "unfinished",
  },
} as const satisfies Record<string, { note: string; times: number; failure: FailureKind }>;

export type Unfinished = keyof typeof UNFINISHED;

const VERBS =
  "add|apply|begin|build|change|check|confirm|continue|create|delete|dig|do|edit|examine|execute|explore|find|fix|go|grep|implement|inspect|install|investigate|list|look|make|modify|move|open|patch|proceed|re-?run|read|refactor|remove|rename|replace|review|run|search|see|start|take a look|test|try|update|use|verify|view|write";
const FILLERS = "(?:(?:now|also|first|next|then|just|quickly|actually|double)[ -])*";
const ABOUT_TO = [
  new RegExp(
    String.raw`\b(?:let me|let's|let us|I'll|I will|I'm going to|I am going to|I need to|time to) ${FILLERS}(?:${VERBS})\b`,
    "i",
  ),
  /^(?:now|next),? (?:I'm |I am )?(?:runn|check|read|fix|updat|add|writ|look|edit|apply|creat|search|test|verify)ing\b(?!.*\b(?:is|are|will|\w+s)\b.*\bnow\b)[^,]{0,40}$/i,
  /^(?:I'm |I am )?(?:runn|check|read|fix|updat|add|writ|look|edit|apply|creat|search|test|verify)ing\b[^,]{0,60}(?:\b(?:now|next)\.?|\.{3}|…)$/i,
  /(?:让我们?|我们?(?:先|再|来|去|将|要|需要|现在|马上|这就|接下来|继续)|^(?:接下来|下面|接着|现在(?:来|开始))).{0,12}?(?:运行|执行|跑|检查|查看|看|读|修改|修复|改|更新|添加|加上|编写|写|创建|搜索|查找|测试|验证|确认|安装|实现|删除|替换|分析|处理)/,
];
/** Matches an offer, a question, advice or a promise for later. Such a sentence is a valid end of a turn. */
const ADDRESSES_USER =
  /[?？]|\b(?:if|unless|once|when|whenever|after|until|you|your|know|next time|from now on|in future|in the future|going forward|later|tomorrow)\b|如果|若|是否|吗|的话|你|您|请|以后|下次|今后|之后再|可以|建议|已/i;
const LIST_ITEM = /^\s*(?:[-*+•>|]|\d+[.)、])/;
/** A longer reply is treated as a real answer, and not just as an announcement of the next step. */
const MAX_ANNOUNCEMENT_LENGTH = 700;

/** `mayAct` is false if the model was asked only to propose changes. */
export function detectUnfinishedReply(reply: Reply, tools: ToolSpec[], mayAct: boolean): Unfinished | undefined {
  if (tools.length > 0 && containsTextToolCall(reply, tools)) return "leak";
  if (reply.cut === "length") return "cutOff";
  if (mayAct && tools.some(({ name }) => name === "edit_file") && containsTextPatch(reply.text)) return "leak";
  return tools.length > 0 && mayAct && announces(reply.text.trim()) ? "announced" : undefined;
}

function announces(text: string): boolean {
  const line = text.slice(text.lastIndexOf("\n") + 1).slice(-MAX_ANNOUNCEMENT_LENGTH);
  const plain = line
    .replace(/`[^`]*`|"[^"]*"|“[^”]*”/g, "it")
    .replaceAll("’", "'")
    .replaceAll("**", "");
  const sentence = plain.split(/(?<=[.!?]) +|(?<=[。！？])(?!$)/).at(-1) ?? "";
  if (LIST_ITEM.test(line)) return false;
  if (/[:：]$/.test(sentence)) return !/\b(?:you|your)\b|请|你|您/i.test(sentence) || isAboutTo(sentence);
  return text.length <= MAX_ANNOUNCEMENT_LENGTH && isAboutTo(sentence) && !ADDRESSES_USER.test(withoutChecks(sentence));
}

const isAboutTo = (sentence: string): boolean => ABOUT_TO.some((pattern) => pattern.test(sentence));

/**
 * Removes phrases such as "check if" and "your tests". Their "if" and "your" would wrongly suggest that the model is
 * addressing the user.
 */
const withoutChecks = (sentence: string): string =>
  sentence.replace(
    /\b(?:check|see|verify|test) if\b|\byour (?!go-ahead|approval|word)|for you\b|(?<=[看查认证].{0,20})是否|[你您]的|[为帮][你您]/gi,
    "",
  );
