import { isAmbiguousWide } from "./width.ts";

const UNICODE = {
  border: "round",
  rule: "─",
  bar: "│",
  cross: "┼",
  corners: "╭╮╰╯",
  block: "█",
  eighths: "▏▎▍▌▋▊▉",
} as const;
const ASCII = {
  border: "classic",
  rule: "-",
  bar: "|",
  cross: "+",
  corners: "++++",
  block: "#",
  eighths: "|||||||",
} as const;

/** What lines and bars are drawn with. Each must take one column, so a terminal that draws boxes wide gets ASCII. */
export const glyphs = (): typeof UNICODE | typeof ASCII => (isAmbiguousWide() ? ASCII : UNICODE);
