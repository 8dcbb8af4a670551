/** Ordered from the strictest mode to the most permissive. */
export const MODES = ["plan", "review", "ask", "auto", "full"] as const;

export type Mode = (typeof MODES)[number];

export type Reason =
  | "harmless"
  | "workspace"
  | "rule"
  | "sandbox"
  | "fullMode"
  | "planMode"
  | "reviewMode"
  | "noRule"
  | "notLiteral"
  | "variable"
  | "redirection"
  | "runsInput"
  | "tooWide"
  | "hiddenCharacters"
  | "leavesSandbox"
  | "outside"
  | "protected"
  | "secret"
  | "dangerous"
  | "noUndo"
  | "refused"
  | "denyRule"
  | "privateAddress"
  | "hook"
  | "check"
  | "gateError";

export interface Decision {
  allowed: boolean;
  by: "policy" | "user" | "nobody";
  mode: Mode;
  reason: Reason;
  /** The rules that matched the call. If none matched, the rules that would allow it. */
  rules?: string[];
  /** The user chose "always", which saved `rules` for future calls. */
  always?: true;
  /** The command as the user rewrote it. */
  command?: string;
  /** The user's reason for saying no. */
  comment?: string;
  /** The reason that a hook gave for blocking the call. */
  objection?: string;
  sandboxed?: boolean;
  /** The user chose the sandbox for the rest of the conversation. */
  fromNowOn?: true;
  /** The hosts and folders that the user allowed the sandbox to access. */
  opened?: string[];
  /** The user approved this call on the approval card of an earlier call. */
  together?: true;
}
