import type { Secret } from "./values.ts";

type Scanner = (content: string) => Secret[];

/**
 * `shapes.ts` finds logins and private keys itself, since these rules need the whole URL or key, and a result may
 * hold only a part. Comments must not switch a rule off, and the rule for Google's key files opens files.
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
