// The tools that need a parser, a terminal or an answer from the user.
import assert from "node:assert/strict";
import { notebookOf, pdfOf } from "../support/documents.mjs";
import { call, DONE } from "../support/endpoint.mjs";
import { project } from "./project.mjs";

const read = (path, more) => call("read_file", { path, ...more });
const PROMPT = call("run_command", { command: 'read -p "Name? " name; echo "Hello, $name"', interactive: true });

export const toolChecks = [
  {
    name: "a definition, an outline and a patch",
    async check() {
      const reins = await project({ "src/a.py": "def one():\r\n    return 1\r\n\r\ndef two():\r\n    return 2\r\n" });
      const input =
        "*** Begin Patch\n*** Update File: src/a.py\n@@ def two():\n-    return 2\n+    return 3\n*** End Patch";
      const calls = [read("src/a.py", { symbol: "two" }), read("src/a.py", { outline: true })];
      const [symbol, outline] = await reins.turn([...calls, call("apply_patch", { input })]);
      assert.match(symbol, /return 2/);
      assert.doesNotMatch(symbol, /return 1/);
      assert.match(outline, /one.*two/s);
      assert.match(reins.read("src/a.py"), /return 3\r\n$/);
    },
  },
  {
    name: "a notebook is edited as cells, and a Chinese PDF is read",
    async check() {
      const files = { "a.ipynb": notebookOf([{ source: ["x = 1"] }]), "文.pdf": pdfOf(["<6E295EA6>"], true) };
      const reins = await project(files);
      const edit = call("edit_file", { path: "a.ipynb", old_text: "x = 1", new_text: "x = 2" });
      const [cells, , page] = await reins.turn([read("a.ipynb"), edit, read("文.pdf")]);
      assert.match(cells, /\[cell 1: code\]/);
      assert.deepEqual(JSON.parse(reins.read("a.ipynb")).cells[0].source, ["x = 2"]);
      assert.match(page, /温度/);
    },
  },
  {
    name: "the model asks a question, and gets the answer",
    async check() {
      const reins = await project();
      let answer;
      const keep = (messages) => {
        answer = messages.at(-1).content;
        return DONE;
      };
      reins.answerWith([call("ask_user", { question: "Which colour?", options: ["red", "绿"] }), keep]);
      await reins.typeLines("Go on.\r\n2\r\n");
      assert.match(answer, /绿/);
    },
  },
  {
    name: "a job on a terminal takes input",
    needs: "jobs on a terminal",
    async check() {
      const reins = await project();
      const type = call("job", { action: "input", id: 1, text: "Ada\n" });
      const [asked, greeted] = await reins.turn([PROMPT, type], "--mode", "full");
      assert.match(asked, /Name\?/);
      assert.match(greeted, /Hello, Ada/);
    },
  },
  {
    name: "a job on a terminal is refused, with what to do instead",
    needs: "Windows",
    async check() {
      const [refused] = await (await project()).turn([PROMPT], "--mode", "full");
      assert.match(refused, /not available on Windows\. Pipe/);
    },
  },
];
