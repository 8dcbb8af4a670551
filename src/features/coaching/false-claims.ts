import type { EventOf } from "../../core/events.ts";

export const WRITING_TOOLS = ["edit_file", "write_file"];
const READING_TOOLS = ["read_file", "list_files", "search", "update_plan", "web_fetch"];

const DONE_VERBS =
  "added|appended|applied|changed|corrected|created|deleted|edited|fixed|implemented|modified|moved|removed|renamed|replaced|saved|updated|written";
export const CLAIMS_CHANGE = new RegExp(
  String.raw`\bsuccessfully\b|\b(?:ha(?:s|ve) (?:now )?been|(?:is|are) now|I(?:['’]ve| have)?) (?:${DONE_VERBS})\b|^(?:${DONE_VERBS})\b|成功|已经?(?:将|把|添加|追加|修改|修复|更新|创建|删除|替换|重命名|写入|保存)`,
  "i",
);
const CLAIMS_PASS =
  /\b(?:tests?|checks?|build) (?:(?:all|now|are|is|have|has) )*(?:pass|succeed|green)|测试.{0,6}通过/i;
const ADMITS_FAILURE =
  /\b(?:fail\w*|not|cannot|unable|but|however|except|still|already|instead|unrelated)\b|n['’]t\b|失败|未|没|无法|不能|不存在|但|仍/i;

/** Tracks the tool results of one turn, to detect an answer that reports success although the last call failed. */
export class FalseClaims {
  #hasActed = false;
  #lastFailure?: "write" | "command" | "other";
  #hasObjected = false;

  /** Forgets earlier failures. Only failures in the last reply count, because the model may have fixed earlier ones. */
  startStep(): void {
    this.#lastFailure = undefined;
  }

  add({ name, status, exitCode, text }: EventOf<"result">): void {
    if (status === "ok" && !READING_TOOLS.includes(name)) {
      this.#hasActed = true;
      this.#lastFailure = undefined;
    }
    // Exit code 1 without output is how grep or test answers "no".
    const isPlainNo = exitCode === 1 && !text.includes("\n");
    if (status !== "failed" || isPlainNo) return;
    if (WRITING_TOOLS.includes(name)) this.#lastFailure = "write";
    else this.#lastFailure ??= exitCode === undefined ? "other" : "command";
  }

  /**
   * Whether the answer falsely reports success. Returns true at most once in a turn, so that the model is not corrected
   * repeatedly.
   */
  detect(answer: string): boolean {
    const failure = this.#lastFailure;
    if (!failure || this.#hasObjected || ADMITS_FAILURE.test(answer)) return false;
    const claimsPass = failure === "command" && CLAIMS_PASS.test(answer);
    const claimsChange = (failure === "write" || !this.#hasActed) && CLAIMS_CHANGE.test(answer);
    this.#hasObjected = claimsPass || claimsChange;
    return this.#hasObjected;
  }
}

export const FALSE_CLAIM_NOTE =
  "Your last call failed, so what you report has not happened. Read its error and make a corrected call, or tell the user that it failed.";
