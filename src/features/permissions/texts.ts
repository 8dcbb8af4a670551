import { withTilde } from "../../util/paths.ts";
import { type Phrase, t } from "../../util/phrase.ts";

export const texts = {
  title: t("Rules for this folder", "本目录的规则"),
  none: t(
    'No rule is saved for this folder. To save one, answer "always" when Reins asks for approval.',
    "本目录还没有保存规则。在审批卡片上选择“始终允许”即可保存。",
  ),
  usage: t(
    "Use /rules add RULE, /rules remove RULE or /rules test COMMAND.",
    "用法：/rules add 规则、/rules remove 规则 或 /rules test 命令。",
  ),
  add: t("Add a rule", "添加规则"),
  test: t("Test a command, without running it", "测试一条命令（不会运行）"),
  edit: t("Edit", "修改"),
  remove: t("Remove", "删除"),
  forms: t(
    "Rule: like:make (similar), make (any arguments), make $ (exact), host:NAME",
    "规则：like:make（同类）、make（不限参数）、make $（仅此一条）、host:主机名",
  ),
  alsoAllowed: (rules: Phrase) => t(`Allowed by flags and settings: ${rules.en}`, `选项和配置中允许的：${rules.zh}`),
  alsoDenied: (rules: string) => t(`Denied by settings: ${rules}`, `配置中禁止的：${rules}`),
  saved: (rule: Phrase) => t(`Saved the rule: ${rule.en}.`, `已保存规则：${rule.zh}。`),
  unchecked: (rule: string) =>
    t(
      `This rule also allows secret files and paths outside the workspace. "like:${rule}" does not.`,
      `它也会放行机密文件和目录外的路径；“like:${rule}”则不会。`,
    ),
  removed: (rule: Phrase) => t(`Removed the rule: ${rule.en}.`, `已删除规则：${rule.zh}。`),
  notSaved: (rule: string) =>
    t(`There is no saved rule "${rule}". /rules lists them.`, `没有“${rule}”这条规则，可用 /rules 查看。`),
  actions: {
    allow: t("Would run without asking:", "不询问，直接运行："),
    ask: t("Would ask:", "会先询问："),
    deny: t("Would be denied:", "会被拒绝："),
  },
  wouldCover: (rules: string) => t(`this rule would allow it: ${rules}`, `可放行它的规则：${rules}`),
  folderAdded: (path: string) =>
    t(
      `${withTilde(path)} is part of the workspace until Reins exits.`,
      `在 Reins 退出之前，${withTilde(path)} 也算作工作区。`,
    ),
  whichFolder: t("Which folder do you want to add to the workspace?", "要把哪个目录加入工作区？"),
  wouldLoad: t(
    "This folder provides the following. Plugins and servers run with your permissions.",
    "这个目录带有以下内容。插件和服务会以你的权限运行。",
  ),
  trusted: t(
    "Trusted. Reins asks again if this folder's plugins, servers or settings change.",
    "已信任；这个目录的插件、服务器或设置一旦变化会再次询问。",
  ),
  nothingToTrust: t(
    "This folder has no plugins, servers, settings or endpoint of its own, so there is nothing to trust.",
    "这个目录没有自带插件、服务、配置或接口，无需信任。",
  ),
};
