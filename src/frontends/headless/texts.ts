import { withTilde } from "../../util/paths.ts";
import { type Phrase, t } from "../../util/phrase.ts";

export const texts = {
  toShow: (paths: string[]) =>
    t(
      `To let the sandbox read it, add this to [permissions] in your config.toml: sandbox_read = ${JSON.stringify(paths.map(withTilde))}`,
      `如需让沙箱读取，请在 config.toml 的 [permissions] 中添加：sandbox_read = ${JSON.stringify(paths.map(withTilde))}`,
    ),
  toOpen: (flags: string) => t(`To allow access: ${flags}`, `如需放行，请使用：${flags}`),
  denied: (call: string, why: Phrase, flag: string) =>
    t(
      `Denied, because Reins cannot ask here: ${call} (${why.en}). To allow it: ${flag}`,
      `这里无法询问，已拒绝：${call}（${why.zh}）。如需允许，请使用：${flag}`,
    ),
  forbidden: (call: string, why: Phrase, flag?: string): Phrase =>
    t(
      `Denied: ${call} (${why.en}). ${flag ? `To allow it: ${flag}` : "No flag allows it."}`,
      `已拒绝：${call}（${why.zh}）。${flag ? `如需允许，请使用：${flag}` : "任何选项都不能放行。"}`,
    ),
};
