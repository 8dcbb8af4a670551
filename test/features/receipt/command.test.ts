import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { DONE, serve, shell } from "../../support/endpoint.ts";
import { place } from "../../support/program.ts";

test("reins receipt sees the user's later edit, and stores nothing", async () => {
  const server = await serve([shell("echo 2 > sum.js"), shell("bash test.sh"), DONE]);
  const { run, work, home } = place(server, { "sum.js": "1\n", "test.sh": "true\n" });
  await run(["-p", "Go on.", "--mode", "full"]);
  const readVerdict = async () => JSON.parse((await run(["receipt", "--json"])).stdout).verdict;
  const listStored = () =>
    readdirSync(home.path(".reins"), { recursive: true }).filter((name) => /snapshots/.test(name));
  const stored = listStored();
  expect(await readVerdict()).toBe("passed");
  work.write("sum.js", "3\n");
  expect(await readVerdict()).toBe("stale");
  work.write("sum.js", "2\n");
  expect(await readVerdict()).toBe("passed");
  expect(listStored()).toEqual(stored);
});
