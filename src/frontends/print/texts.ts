import { t } from "../../util/phrase.ts";

export const texts = {
  silentPipe: t(
    "Standard input sent nothing for 3 s, so Reins continues without it.",
    "标准输入 3 秒内没有数据，已不再等待。",
  ),
  openPipe: t("Waiting for the end of the piped input.", "正在等待管道输入结束。"),
  strayBytes: t(
    "Some bytes of the piped input are not UTF-8, so the model cannot read them. iconv converts such text.",
    "管道输入中有一些字节不是 UTF-8，模型无法读懂这部分。可用 iconv 转换编码。",
  ),
  tooMuchInput: t(
    "The piped input is over 4 MB. Save it to a file and give its path in the prompt.",
    "管道输入超过 4 MB。请保存为文件，并在提示词中给出路径。",
  ),
  inputNotText: t(
    "The piped input is not UTF-8 text. Convert it first, for example with iconv.",
    "管道输入不是 UTF-8 文本，请先转换编码（例如用 iconv）。",
  ),
};
