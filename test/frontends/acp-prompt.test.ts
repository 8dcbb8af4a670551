import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { messageIn } from "../../src/frontends/acp/prompt.ts";

test.each([
  ["#L5:15", "a.ts:5-15"],
  ["#L5-L15", "a.ts:5-15"],
  ["?symbol=f#L5:5", "a.ts:5"],
  ["", "a.ts"],
])("an editor's selection %j is named %s", (fragment, name) => {
  const resource = { uri: pathToFileURL("a.ts").href + fragment, text: "x" };
  expect(messageIn([{ type: "resource", resource }], () => {}).attachments[0].name.slice(-name.length)).toBe(name);
});
