import type { Secret } from "./values.ts";

type Scanner = (content: string) => Secret[];

/**
 * The secretlint rules that are turned off. The rules for logins and private keys need the whole URL or key, so
 * `shapes.ts` finds those instead. One rule would let comments disable others, and the rule for Google's key files
 * opens files.
 */
const NOT_USED = /-(basicauth|database-connection-string|privatekey|filter-comments|gcp)$/;

let scanners: Scanner[] | undefined;

/** The tokens that secretlint's recommended rules find in a text. The rules are loaded on first use. */
export function findKnownTokens(content: string): Secret[] {
  scanners ??= loadScanners();
  return scanners.flatMap((scan) => scan(content));
}

/** The rules are called directly, because secretlint's own engine is asynchronous and masking cannot wait. */
function loadScanners(): Scanner[] {
  const {
    rules,
  }: typeof import("@secretlint/secretlint-rule-preset-recommend") = require("@secretlint/secretlint-rule-preset-recommend");
  const used = rules.filter(({ meta }) => !NOT_USED.test(meta.id));
  return used.map((rule) => {
    const name = `${rule.meta.id.replace(/.*-rule-/, "").replaceAll("-", "_")}_token`.toUpperCase();
    const ranges: [number, number][] = [];
    const context = {
      createTranslator: () => () => undefined,
      report: ({ range }: { range: [number, number] }) => ranges.push(range),
    };
    const handlers = rule.create(context as never, {});
    return (content) => {
      void handlers.file?.({ content, ext: "", filePath: "" } as never);
      return ranges.splice(0).map(([start, end]) => ({ name, value: content.slice(start, end) }));
    };
  });
}
