import assert from "node:assert/strict";
import { DONE } from "../support/endpoint.mjs";
import { project } from "./project.mjs";

const WIPE = "\x1b[1;1H\x1b[J";
const EMPTY_TITLE = "\x1b]2;\x1b\\";

export const screenChecks = [
  {
    name: "the screen runs a turn, and draws only what has changed",
    async check() {
      const reins = await project();
      const stdout = await reins.typeOnScreen("Go on.\r", DONE.text);
      assert.match(stdout, /Ask anything.*All done\./s);
      assert(stdout.split(WIPE).length <= 2, "The screen is wiped again and again.");
      assert.equal(stdout.includes(EMPTY_TITLE), process.platform !== "win32");
    },
  },
];
