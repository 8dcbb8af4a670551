import { type Phrase, plural, t } from "./phrase.ts";

export const subagents = {
  asks: (agent: string, task: string) =>
    t(`The subagent ${agent} asks. Its task: ${task}`, `子代理 ${agent} 发出请求。它的任务：${task}`),
  working: (n: number) => t(plural(n, "subagent"), `${n} 个子代理`),
  thinking: t("waits for the model", "等待模型回复"),
  asking: t("waits for its call to be allowed", "等待调用获准"),
  earlier: (n: number) => t(`+${plural(n, "read")}`, `另有 ${n} 次查阅`),
  reads: (n: number) => t(`${plural(n, "read")} · Ctrl+O`, `${n} 次查阅 · Ctrl+O`),
  skipped: (path: string, why: Phrase) =>
    t(`The subagent in ${path} is skipped: ${why.en}`, `已跳过 ${path} 中的子代理：${why.zh}`),
  tooMany: (most: number) => t(`Only ${most} subagent files are read.`, `最多只读取 ${most} 个子代理文件。`),
  tooLarge: (kilobytes: number) =>
    t(`it is no file of at most ${kilobytes} KB.`, `它不是 ${kilobytes} KB 以内的文件。`),
  private: t("it leads to a file that may hold secrets.", "它指向可能含有机密的文件。"),
  noPrompt: t("there is no prompt below its front matter.", "头部信息下面没有提示词。"),
  lacksTools: (agent: string, tools: string) =>
    t(
      `The subagent ${agent} runs without these, which it cannot have: ${tools}`,
      `子代理 ${agent} 无法使用这些工具：${tools}`,
    ),
  modelAlias: (agent: string, alias: string, model: string) =>
    t(
      `The subagent ${agent} asks for "${alias}", which is another assistant's name for a model. It uses ${model}.`,
      `子代理 ${agent} 指定的“${alias}”是其他助手对模型的叫法，将改用 ${model}。`,
    ),
  noRepository: t(
    "There is no git repository here, so there is nothing to review.",
    "这里不是 git 仓库，没有可以审查的内容。",
  ),
  nothingToReview: t(
    "There are no uncommitted changes. To review a branch: /review main",
    "没有未提交的改动。如需审查分支，请使用：/review main",
  ),
  sameAs: (branch: string) => t(`Nothing differs from ${branch}.`, `与 ${branch} 没有差异。`),
  gitFailed: (said: string) => t(`git could not list the changes: ${said}`, `git 无法列出改动：${said}`),
  notReviewed: (names: string) =>
    t(`Left out of the review, as they may hold secrets: ${names}`, `这些文件可能含有机密，未参与审查：${names}`),
};
