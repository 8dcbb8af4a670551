const PLAIN = "[^()'\"`\\\\#$\\n]*";
const CLOSED_PAIR = new RegExp(`\\(${PLAIN}\\)|'${PLAIN}'|"${PLAIN}"|\`${PLAIN}\``, "g");

/**
 * macOS has bash 3.2, which finds the end of a `$(…)` by counting parentheses and quotes, even inside a quoted
 * here-document. After an unmatched parenthesis or quote, the rest of the document is expanded and could run commands.
 */
export const mayEndEarly = (substituted: string): boolean => /[()'"`\\$]/.test(substituted.replace(CLOSED_PAIR, ""));
