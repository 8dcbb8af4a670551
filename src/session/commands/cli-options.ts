import { MODES } from "../../core/events/decision.ts";
import { t } from "../../util/phrase.ts";
import type { CliOption, Operands } from "./cli-command.ts";

export const FILE = t("FILE", "文件");
const DIR = t("DIR", "目录");
const ID = t("ID", "ID");

/** The id of a stored conversation. Without it, the newest is meant. */
export const CONVERSATION_ID: Operands = { usage: t("[ID]", "[ID]"), max: 1 };

/** Parses a number above 0, as in `0.5` or `$2`. */
export function parseAmount(typed: string): number | undefined {
  const amount = Number(/^[$¥]?(\d*\.?\d+)$/.exec(typed.normalize("NFKC").trim())?.[1]);
  return amount > 0 ? amount : undefined;
}

const GLOB = t("GLOB", "模式");
const LIMIT_OPTIONS: CliOption[] = [
  {
    name: "until",
    value: t("COMMAND", "命令"),
    description: t("keep the model working until this check passes", "让模型持续工作，直到这项检查通过"),
  },
  {
    name: "protect",
    value: GLOB,
    completes: "file",
    repeats: true,
    description: t("paths that must not change; repeatable", "不得修改的路径；可重复"),
  },
  {
    name: "only",
    value: GLOB,
    completes: "file",
    repeats: true,
    description: t("the only paths that may change; repeatable", "只允许修改的路径；可重复"),
  },
  {
    name: "max-cost",
    value: t("AMOUNT", "金额"),
    description: t("send no more requests after spending this amount", "花费达到该金额后不再发起请求"),
  },
  {
    name: "max-minutes",
    value: t("N", "N"),
    description: t("send no more requests after N minutes", "N 分钟后不再发起请求"),
  },
];

/** The options that several commands take. */
export const OPTIONS = {
  workspace: {
    name: "workspace",
    short: "w",
    value: DIR,
    completes: "folder",
    description: t("work in DIR, creating it if needed", "工作目录，不存在则创建"),
  },
  worktree: {
    name: "worktree",
    value: t("NAME", "名称"),
    description: t("work in a named copy of the workspace", "在工作区的指定副本中工作"),
  },
  addDir: {
    name: "add-dir",
    value: DIR,
    completes: "folder",
    repeats: true,
    description: t("add another folder to the workspace; repeatable", "把另一个目录加入工作区；可重复"),
  },
  config: {
    name: "config",
    value: FILE,
    completes: "file",
    description: t("read one more settings file", "额外读取一个配置文件"),
  },
  trust: { name: "trust", description: t("trust this folder for this run", "本次运行信任这个目录") },
  model: {
    name: "model",
    short: "m",
    value: ID,
    description: t("the model; ID@NAME for one of your named endpoints", "模型；写成 ID@名称 可使用已命名的接口"),
  },
  baseUrl: {
    name: "base-url",
    value: t("URL", "地址"),
    description: t("the endpoint, in place of REINS_BASE_URL", "接口地址，等同于 REINS_BASE_URL"),
  },
  mode: {
    name: "mode",
    value: t("MODE", "模式"),
    completes: MODES,
    description: t("plan, review, ask (default), auto or full", "plan、review、ask（默认）、auto 或 full"),
  },
  allow: {
    name: "allow",
    value: t("RULE", "规则"),
    repeats: true,
    description: t(
      'allow without asking: "npm test", host:NAME, tool:NAME; repeatable',
      '免询问运行，如 "npm test"、host:主机名 或 tool:名称；可重复',
    ),
  },
  maxSteps: {
    name: "max-steps",
    value: t("N", "N"),
    description: t("model requests per turn (default 100)", "每回合最多请求模型的次数（默认 100）"),
    check(value) {
      if (/^[1-9]\d*$/.test(value)) return undefined;
      return t(
        `--max-steps must be a whole number of 1 or more, not "${value}".`,
        `--max-steps 必须是正整数，而不是“${value}”。`,
      );
    },
  },
  continue: { name: "continue", short: "c", description: t("open the newest conversation", "打开最近的会话") },
  resume: {
    name: "resume",
    value: ID,
    description: t("open a conversation by its id, or the start of its id", "打开指定的会话，输入 id 的开头即可"),
  },
  fork: {
    name: "fork",
    description: t(
      "with -c or --resume: continue in a copy of the conversation",
      "配合 -c 或 --resume：在会话的副本中继续",
    ),
    check(_value, flags) {
      if (flags.has("continue") || flags.has("resume")) return undefined;
      return t("--fork needs -c or --resume ID.", "--fork 需要配合 -c 或 --resume ID 使用。");
    },
  },
  print: {
    name: "print",
    short: "p",
    description: t("do one task with no UI, and print the answer", "不开界面，完成一个任务并输出回答"),
  },
  plain: {
    name: "plain",
    description: t("line-by-line chat, for screen readers and pipes", "逐行对话，适合读屏软件和管道"),
  },
  json: {
    name: "json",
    excludes: "plain",
    description: t("like -p, but print one JSON event per line", "与 -p 相同，但每行输出一个事件"),
  },
  outputSchema: {
    name: "output-schema",
    value: FILE,
    completes: "file",
    excludes: "plain",
    check(_value, flags) {
      if (!flags.has("attempts")) return undefined;
      return t("--output-schema cannot be used with --attempts.", "--output-schema 不能与 --attempts 同时使用。");
    },
    description: t(
      "like -p, but answer with JSON that fits this JSON Schema",
      "与 -p 相同，但回答是符合该 JSON Schema 的 JSON",
    ),
  },
} satisfies Record<string, CliOption>;

/** The options that decide which settings are loaded. */
export const SETTINGS_OPTIONS: CliOption[] = [OPTIONS.workspace, OPTIONS.config, OPTIONS.trust];
export const ENDPOINT_OPTIONS: CliOption[] = [OPTIONS.model, OPTIONS.baseUrl];
/** The options that decide what the model may do. */
export const PERMISSION_OPTIONS: CliOption[] = [
  OPTIONS.addDir,
  OPTIONS.mode,
  OPTIONS.allow,
  OPTIONS.maxSteps,
  ...LIMIT_OPTIONS,
];
export const FRONT_END_OPTIONS: CliOption[] = [OPTIONS.print, OPTIONS.plain, OPTIONS.json];
/** The options of commands that act on a stored conversation. */
export const STORED_OPTIONS: CliOption[] = [OPTIONS.continue, OPTIONS.resume, OPTIONS.worktree, ...SETTINGS_OPTIONS];
/** The options of commands that send requests to the model. */
export const CHAT_OPTIONS: CliOption[] = [
  ...FRONT_END_OPTIONS,
  ...ENDPOINT_OPTIONS,
  ...PERMISSION_OPTIONS,
  OPTIONS.continue,
  OPTIONS.resume,
  OPTIONS.fork,
  OPTIONS.worktree,
  ...SETTINGS_OPTIONS,
];
