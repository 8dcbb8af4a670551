import { t } from "../util/phrase.ts";
export const texts = {
  nameTaken: (name: string, owner: string) =>
    t(`the tool name "${name}" is taken by ${owner}. Rename it.`, `工具名“${name}”已被 ${owner} 占用，请改名。`),
  tooManyTools: (name: string, most: number) =>
    t(`"${name}" is past the limit of ${most} tools.`, `“${name}”超出了 ${most} 个工具的上限。`),
};
