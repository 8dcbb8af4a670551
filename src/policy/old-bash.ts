const PLAIN = "[^()'\"`\\\\#$\\n]*";
const CLOSED_PAIR = new RegExp(`\\(${PLAIN}\\)|'${PLAIN}'|"${PLAIN}"|\`${PLAIN}\``, "g");

/**
 * macOS has bash 3.2, which finds the end of a `$(…)` by counting brackets and quotes, also inside a quoted
 * here-document. After a stray one, the rest of the document is expanded, and so may run.
 */
export const mayEndEarly = (substituted: string): boolean => /[()'"`\\$]/.test(substituted.replace(CLOSED_PAIR, ""));
