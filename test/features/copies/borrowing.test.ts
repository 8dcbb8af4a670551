import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openNewCopy, settingsInCopy } from "../../../src/session/copies.ts";
import { bench, read, write } from "../../support/bench.ts";
import { DONE, shell } from "../../support/endpoint.ts";

const packages = Array.from({ length: 520 }, (_, i) => [`node_modules/.store/p/${i}.js`, `old ${i}\n`]);
const files = { ...Object.fromEntries(packages), "node_modules/q/old.js": "", "packages/own/index.js": "own\n" };
const onLinux = test.runIf(process.platform === "linux");

onLinux.each(["full", "auto"])(
  "in %s mode, a copy for one run borrows large packages, and writes to them stay in it",
  async (mode) => {
    const script = [
      shell(
        "cat node_modules/p/1.js; echo new > node_modules/p/2.js; rm node_modules/p/3.js; echo changed > node_modules/own/index.js; (cd node_modules; rm q/old.js; rmdir q; mkdir q; touch q/new.js); id -u",
      ),
      read("node_modules/p/2.js"),
      read("node_modules/own/index.js"),
      read("node_modules/p/3.js"),
      write("node_modules/p/new.js", "x"),
      DONE,
    ];
    const { workspace, work } = await bench(script, { files, mode });
    symlinkSync(".store/p", work.path("node_modules/p"));
    symlinkSync("../packages/own", work.path("node_modules/own"));
    const { checkout, copy } = await openNewCopy(workspace.checkout, "try");
    await copy.fill();
    expect(readdirSync(join(copy.top, "node_modules"))).toEqual([]);

    const inCopy = workspace.openCopy(checkout);
    const conversation = inCopy.open();
    await conversation.send({ text: "Go." });
    const results = conversation.read().filter(({ type }) => type === "result");
    expect(results.map(({ status }) => status)).toEqual(["ok", "ok", "ok", "failed", "denied"]);
    expect(results.slice(0, 3).map(({ text }) => text)).toEqual([
      `old 1\n${process.getuid()}`,
      expect.stringContaining("new"),
      expect.stringContaining("changed"),
    ]);
    const originals = ["node_modules/p/2.js", "node_modules/p/3.js", "packages/own/index.js"].map(work.text);
    expect(originals).toEqual(["old 2\n", "old 3\n", "own\n"]);

    // Opened again by its name, it gets real files.
    await inCopy.close();
    const again = await workspace.openAt(await settingsInCopy(copy.name, workspace.settings));
    await again.checkout.copy.fill();
    expect(readFileSync(join(copy.top, "node_modules/p/9.js"), "utf8")).toBe("old 9\n");
    expect(readFileSync(join(copy.top, "node_modules/p/2.js"), "utf8")).toBe("new\n");
    expect(existsSync(join(copy.top, "node_modules/p/3.js"))).toBe(false);
    expect(readdirSync(join(copy.top, "node_modules/q"))).toEqual(["new.js"]);
    expect(readdirSync(copy.dataFolder).filter((name) => name.startsWith("draft"))).toEqual([]);
    expect(existsSync(join(copy.top, "packages/own/index.js"))).toBe(true);
  },
);
