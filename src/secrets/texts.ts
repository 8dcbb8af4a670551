import { t } from "../util/phrase.ts";

export const texts = {
  tooLargeToMask: (path: string) =>
    t(
      `${path} may hold secrets and is over 32 MB, which is too large to mask. Sandboxed commands cannot read it.`,
      `${path} 可能含有机密，且超过 32 MB，无法遮盖。沙箱中的命令不能读取它。`,
    ),
};
