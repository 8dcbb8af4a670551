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

/**
 * The characters for lines and bars. Each must be one column wide, so ASCII is used if the terminal draws box
 * characters wide.
 */
export const glyphs = (): typeof UNICODE | typeof ASCII => (isAmbiguousWide() ? ASCII : UNICODE);
