import { type BuiltInTool, integer, parameters, text } from "./context.ts";

const MAX_URL_LENGTH = 4000;

export const webFetch: BuiltInTool<{ url: string; offset?: number }> = {
  name: "web_fetch",
  description: "Read a web page as Markdown.",
  parameters: parameters({ url: text(), "offset?": integer() }),
  summary: "web_fetch(url)",
  readOnly: true,
  prepare({ url: typed, offset = 0 }, { holdsSecret, resultLimit }) {
    const url = checkedUrl(typed.trim());
    if ([typed, decoded(url.href)].some(holdsSecret))
      throw new Error("the URL holds a secret, so it was not fetched. Leave the secret out.");
    return {
      effect: { kind: "fetch", url: url.href },
      run: async (run) => (await import("./web/read-page.ts")).readPage(url, offset, resultLimit(), run),
    };
  },
};

function checkedUrl(typed: string): URL {
  if (typed.length > MAX_URL_LENGTH) throw new Error(`the URL is longer than ${MAX_URL_LENGTH} characters.`);
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:")
    throw new Error("url must be a whole address that starts with http:// or https://.");
  if (url.username || url.password) throw new Error("the URL holds a login, and none is ever sent. Leave it out.");
  url.hash = "";
  return url;
}

/** Decodes percent escapes. Unlike `decodeURIComponent`, it does not throw on an invalid one. */
const decoded = (href: string): string =>
  href.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
