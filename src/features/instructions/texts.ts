import { type Phrase, t } from "../../util/phrase.ts";

/** Messages about which instructions, skills and command files were loaded, and why others were not. */
export const texts = {
  none: t("No instructions, skills or command files were found.", "没有找到项目说明、技能或命令文件。"),
  remark: (path: string, remark: Phrase) => t(`${path}: ${remark.en}`, `${path}：${remark.zh}`),
  includedBy: (path: string) => t(`included by ${path}`, `由 ${path} 引入`),
  whenMatching: (globs: string) => t(`loaded when the model works on ${globs}`, `模型处理 ${globs} 时加载`),
  userOnly: t("only you can run this skill", "只有你能调用这个技能"),
  modelOnly: t("only the model can use this skill", "这个技能只供模型使用"),
  unusedFields: (names: string) => t(`Reins ignores these fields: ${names}`, `Reins 不使用这些字段：${names}`),
  grantsNothing: t("the skill's allowed-tools field grants no permissions", "该技能的 allowed-tools 不授予任何权限"),
  reserved: (name: string) =>
    t(`/${name} always runs the built-in command, so rename this file`, `/${name} 总是运行内置命令，请给它改名`),
  noDescription: t(
    "the front matter has no description, so the file's first line is used",
    "开头的元数据里没有 description，已改用第一行",
  ),
  notListed: (most: number) =>
    t(
      `only ${most} skills are listed for the model, and this one is over the limit`,
      `模型只会得知 ${most} 个技能，不包括这一个`,
    ),
  cut: (most: number) => t(`the text is cut to ${most} characters`, `内容过长，已截取为 ${most} 个字符`),

  empty: t("it is empty.", "它是空的。"),
  sameAs: (path: string) => t(`this file has the same content as ${path}.`, `该文件与 ${path} 的内容相同。`),
  nameTaken: (path: string) => t(`${path} has the same name and takes priority.`, `${path} 与它同名，且优先使用。`),
  replacedBy: (path: string) =>
    t(
      `${path} is used instead. To load both, add a line there with @ and this file's path.`,
      `已改用 ${path}。可在其中用一行 @路径 引入它。`,
    ),
  nestedTooDeeply: (depth: number) =>
    t(`the file's front matter is nested more than ${depth} levels deep.`, `该文件的头部信息嵌套超过了 ${depth} 层。`),
  unclosed: t("the file's front matter has no closing --- line.", "开头的元数据缺少结尾的 --- 行。"),
  noSkillFile: t("a skill must be a folder that contains a SKILL.md.", "技能应是含有 SKILL.md 的目录，而它不是。"),
  notMarkdown: t("the file is not a Markdown file.", "该文件不是 Markdown 文件。"),
  brokenLink: t("the path is a broken link.", "该路径是一个失效的链接。"),
  linksAway: t(
    "the path links to a file that cannot be read without your approval.",
    "该路径链接到了需要确认才能读取的文件。",
  ),
  tooWide: (most: number) =>
    t(
      `Reins searches only ${most} folders, and this one is over the limit.`,
      `最多只查找 ${most} 个目录，它不在其中。`,
    ),
  tooMuch: (most: number) =>
    t(
      `earlier instructions already use up the limit of ${most} characters.`,
      `在它之前的说明已经占满 ${most} 个字符。`,
    ),
  missingInclude: (by: string) =>
    t(`${by} includes this path, but there is no such file.`, `${by} 引入了该路径，但找不到这个文件。`),
  privateInclude: (by: string) =>
    t(`${by} includes this file, but reading it needs your approval.`, `${by} 引入了该文件，但读取它需要你的确认。`),
  tooDeep: (most: number) =>
    t(`the file is nested more than ${most} includes deep.`, `该文件的引入层级超过了 ${most} 层。`),
  onRequest: t(
    "the rule names no files and does not always apply. Attach it with @, or make it a skill.",
    "这条规则没有指明适用的文件，也不是始终生效。可以用 @ 附加它，或把它改成技能。",
  ),
};
