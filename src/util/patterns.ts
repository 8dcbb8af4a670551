/** Joins patterns into one that matches any of them. */
export const anyOf = (patterns: RegExp[], flags = ""): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), flags);
