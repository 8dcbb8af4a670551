import type { Decision, Mode, Reason } from "../core/events.ts";
import type { Danger, Judgement } from "../core/tool.ts";
import { compose, type Phrase, t } from "./phrase.ts";

const REASONS: Record<Reason, Phrase> = {
  harmless: t("harmless", "无害"),
  workspace: t("inside the workspace", "在工作区内"),
  rule: t("allowed by your rule", "你的规则已允许"),
  sandbox: t("runs in the sandbox", "在沙箱中运行"),
  fullMode: t("full mode", "full 模式"),
  planMode: t("plan mode", "plan 模式"),
  reviewMode: t("review mode", "review 模式"),
  noRule: t("no rule yet", "还没有规则"),
  notLiteral: t("not plain words, so no rule can cover it", "含有展开或复杂语法，规则无法覆盖"),
  redirection: t("redirects to or from a file", "含有文件重定向"),
  hiddenCharacters: t("holds hidden characters", "含有不可见字符"),
  leavesSandbox: t("asks to leave the sandbox", "要求在沙箱外运行"),
  outside: t("outside the workspace", "在工作区之外"),
  protected: t("a protected path, which can run or steer things later", "受保护的路径，可能影响以后的运行"),
  secret: t("may hold secrets", "可能含有机密"),
  dangerous: t("dangerous", "危险"),
  refused: t("refused in every mode", "任何模式下都会拒绝"),
  denyRule: t("forbidden by your rule", "你的规则已禁止"),
  gateError: t("the check itself failed", "检查本身出错"),
};

const DANGERS: Record<Danger, Phrase> = {
  delete: t("deletes whole folders", "会递归删除"),
  sudo: t("runs as another user", "以其他用户身份运行"),
  disk: t("writes raw data", "直接写入原始数据"),
  forcePush: t("overwrites remote history", "会覆盖远程历史"),
  discard: t("throws away uncommitted work", "会丢弃未提交的改动"),
  download: t("runs code from the network", "会运行从网络下载的代码"),
  permissions: t("changes permissions all the way down", "会递归修改权限"),
  publish: t("publishes a package", "会发布软件包"),
  power: t("stops the machine", "会关机或重启"),
};

export const MODE_MEANINGS: Record<Mode, Phrase> = {
  plan: t("looks around and proposes; changes nothing", "只查看并提出方案，不做改动"),
  review: t("asks before each edit and command", "每次修改和命令都先询问"),
  ask: t("edits apply; commands ask", "修改直接生效，命令先询问"),
  auto: t("commands run unasked in a sandbox", "命令在沙箱中自动运行"),
  full: t("nothing asks, and there is no sandbox", "一律不询问，也没有沙箱"),
};

/** A rule as people read it: the mark that ends an exact rule is spelled out. */
export const showRules = (rules: string[] = []): Phrase =>
  compose((language) =>
    rules
      .map((rule) =>
        rule.endsWith(" $") ? `"${rule.slice(0, -2)}"${t(" exactly", "（仅限此命令）")[language]}` : `"${rule}"`,
      )
      .join(t(", ", "、")[language]),
  );

export const explainJudgement = ({ reason, danger, rules }: Pick<Judgement, "reason" | "danger" | "rules">): Phrase =>
  compose((language) => {
    const why = REASONS[reason]?.[language] ?? reason;
    if (danger) return `${why}${t(": ", "：")[language]}${DANGERS[danger][language]}`;
    return reason === "rule" || reason === "denyRule" ? `${why} ${showRules(rules)[language]}` : why;
  });

/** Who decided, and why. */
export function explainDecision(decision: Decision): Phrase {
  const { allowed, by, always, command, comment, rules } = decision;
  const why = explainJudgement(decision);
  if (by === "nobody") return t(`nobody to ask (${why.en})`, `无人可询问（${why.zh}）`);
  if (by === "policy") return why;
  if (!allowed) return t(`you said no${comment ? `: ${comment}` : ""}`, `你拒绝了${comment ? `：${comment}` : ""}`);
  if (always) return t(`you said always ${showRules(rules).en}`, `你选择了始终允许 ${showRules(rules).zh}`);
  return command === undefined ? t("you said yes", "你同意了") : t("you edited it", "你修改后运行");
}

export const consent = {
  run: t("Run this command?", "运行这条命令吗？"),
  apply: t("Apply this change?", "应用这处修改吗？"),
  read: t("Read this path?", "读取这个路径吗？"),
  use: t("Use this tool?", "使用这个工具吗？"),
  folder: (path: string) => t(`in ${path}`, `目录 ${path}`),
  linksTo: (named: string) => t(`reached through ${named}`, `经由 ${named}`),
  sandboxed: t("in the sandbox", "在沙箱中"),
  unconfined: t("not sandboxed", "不在沙箱中"),
  undoCovers: t(
    "undo restores this folder's files and git state, but not node_modules or what leaves it",
    "可撤销本目录的文件和 git 状态；node_modules 等目录和目录外的影响除外",
  ),
  undoable: t("undo can take this back", "可以撤销"),
  notUndoable: t("undo cannot take this back", "无法撤销"),
  goesToModel: t("what it holds goes to the model", "内容会发送给模型"),
  noPreview: t("No diff can be shown before you agree.", "同意之前无法显示差异。"),
  spaces: (n: number) => t(`⟨${n} blanks⟩`, `⟨${n} 个空白⟩`),
  emptyLines: (n: number) => t(`⟨${n} empty lines⟩`, `⟨${n} 个空行⟩`),
  yes: t("yes", "同意"),
  always: t("always", "始终允许"),
  edit: t("edit", "修改"),
  no: t("no", "拒绝"),
  tell: t("no, and say why", "拒绝并说明"),
  wouldSave: (rules: Phrase) =>
    t(`"always" saves, for this folder: ${rules.en}`, `“始终允许”会为本目录保存规则：${rules.zh}`),
  editTitle: t("Edit the command; Enter runs it", "修改命令，按 Enter 运行"),
  tellTitle: t("Tell the model why not", "告诉模型为什么不行"),
  tabToAnswer: t("Your keys go to the draft. Press Tab to answer.", "按键仍在输入框中，按 Tab 来回答。"),
  plainChoices: (always: boolean) =>
    t(
      `Answer y, ${always ? "a (always), " : ""}n, or n and your reason:`,
      `请回答 y、${always ? "a（始终允许）、" : ""}n，或 n 加上理由：`,
    ),
  denied: (call: string, why: Phrase, flag: string) =>
    t(
      `Denied, with nobody to ask: ${call} (${why.en}). To allow it: ${flag}`,
      `无人可询问，已拒绝：${call}（${why.zh}）。如需允许，请使用：${flag}`,
    ),
  noSandbox: (cause: string) =>
    t(
      `No sandbox starts here (${cause}), so auto mode asks before commands. On Linux, install bubblewrap and allow user namespaces.`,
      `沙箱无法启动（${cause}），因此 auto 模式仍会在运行命令前询问。Linux 上请安装 bubblewrap 并允许用户命名空间。`,
    ),
  rulesNotSaved: (cause: string) =>
    t(
      `The rules hold for this run only, as they cannot be saved: ${cause}`,
      `规则无法保存，仅在本次运行中有效：${cause}`,
    ),
};
