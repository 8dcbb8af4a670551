import { expect, test } from "vitest";
import { PathSearch } from "../../../src/frontends/tui/input/path-search.ts";

const MANY = Array.from({ length: 6000 }, (_, i) => `modules/delivery${i % 40}/listeners/item_${i}.ts`);
const search = new PathSearch([...MANY, "src/app/Models.ts", "docs/café menu.md", "文档/说明.md"]);

test.each([
  ["models", "src/app/Models.ts"],
  ["item_5999", "modules/delivery39/listeners/item_5999.ts"],
  ["dlv39item5999", "modules/delivery39/listeners/item_5999.ts"],
  ["menu cafe", "docs/café menu.md"],
  ["说明", "文档/说明.md"],
  ["zzz", undefined],
])("among thousands of paths, the best match for %j is %s", (wanted, best) => {
  expect(search.find(wanted, 5)[0]).toBe(best);
});
