import { type Phrase, t } from "../../util/phrase.ts";

export const texts = {
  skipped: (path: string, why: Phrase) =>
    t(`The subagent in ${path} is skipped: ${why.en}`, `已跳过 ${path} 中的子代理：${why.zh}`),
  tooMany: (most: number) => t(`Only ${most} subagent files are read.`, `最多只读取 ${most} 个子代理文件。`),
  tooLarge: (kilobytes: number) =>
    t(
      `the path is not a regular file, or is larger than ${kilobytes} KB.`,
      `该路径不是普通文件，或超过了 ${kilobytes} KB。`,
    ),
  private: t("the path links to a file that may contain secrets.", "该路径指向可能含有机密的文件。"),
  noPrompt: t("there is no prompt below the file's front matter.", "头部信息下面没有提示词。"),
  unusedFields: (fields: string[]) =>
    t(`Reins does not act on these fields: ${fields.join(", ")}`, `Reins 不会处理这些字段：${fields.join("、")}`),
  aboutFile: (path: string, remark: Phrase) => t(`${path}: ${remark.en}`, `${path}：${remark.zh}`),
  oneAtATime: (why: Phrase) =>
    t(
      `Subagents that edit run one at a time here, because no copy can be made: ${why.en}`,
      `无法创建副本，会改动文件的子代理将逐个运行：${why.zh}`,
    ),
  notMerged: (name: string) =>
    t(
      `A subagent's changes could not be merged. They are kept in the copy "${name}".`,
      `一个子代理的改动无法合并，已保留在副本“${name}”中。`,
    ),
  lacksTools: (agent: string, tools: string) =>
    t(
      `The subagent ${agent} runs without these tools, which are not available to it: ${tools}`,
      `子代理 ${agent} 无法使用这些工具：${tools}`,
    ),
  modelAlias: (agent: string, alias: string, model: string) =>
    t(
      `The subagent ${agent} asks for "${alias}", which is another assistant's name for a model. It uses ${model}.`,
      `子代理 ${agent} 指定的“${alias}”是其他助手对模型的叫法，将改用 ${model}。`,
    ),
};
