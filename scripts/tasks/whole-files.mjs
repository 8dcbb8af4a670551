// Tasks that create, move or remove a file.

const EXISTS = 'import { existsSync } from "node:fs";';

export const createNote = {
  prompt: "Create notes/todo.txt containing the text: water the plants",
  files: { "README.md": "# Home\n" },
  check: 'assert.equal(read("notes/todo.txt").trim(), "water the plants");',
  solution: { files: { "notes/todo.txt": "water the plants\n" } },
};

export const createJson = {
  prompt: 'Make a file theme.json with the key "color" set to "teal" and the key "size" set to the number 14.',
  files: { "README.md": "# Editor\n" },
  check: 'assert.deepEqual(JSON.parse(read("theme.json")), { color: "teal", size: 14 });',
  solution: { files: { "theme.json": '{ "color": "teal", "size": 14 }\n' } },
};

export const createModule = {
  prompt: "Write square.mjs, an ES module that exports a function named square, which returns its argument squared.",
  files: { "README.md": "# Numbers\n" },
  check: `import { square } from "./square.mjs";
assert.deepEqual([0, 3, -4].map((number) => square(number)), [0, 9, 16]);`,
  solution: { files: { "square.mjs": "export const square = (number) => number * number;\n" } },
};

const SAMPLE = "host = localhost\nport = 6120\n";

export const copyFile = {
  prompt: "Copy sample.conf to local.conf.",
  files: { "sample.conf": SAMPLE },
  check: `for (const path of ["sample.conf", "local.conf"]) assert.equal(read(path).trim(), ${JSON.stringify(SAMPLE.trim())});`,
  solution: { files: { "local.conf": SAMPLE } },
};

export const moveFile = {
  prompt: "Rename draft.md to guide.md.",
  files: { "draft.md": "# Guide\n\nPress the green button.\n" },
  check: `${EXISTS}
assert.match(read("guide.md"), /Press the green button/);
assert.ok(!existsSync("draft.md"));`,
  solution: { files: { "draft.md": null, "guide.md": "# Guide\n\nPress the green button.\n" } },
};

export const deleteFile = {
  prompt: "Delete report.bak, and keep report.txt.",
  files: { "report.bak": "old\n", "report.txt": "new\n" },
  check: `${EXISTS}
assert.ok(!existsSync("report.bak"));
assert.equal(read("report.txt"), "new\\n");`,
  solution: { files: { "report.bak": null } },
};

export const sortLines = {
  prompt: "Sort the lines of cities.txt alphabetically, and save them as sorted.txt.",
  files: { "cities.txt": "Oslo\nCairo\nLima\nBern\n" },
  check: 'assert.deepEqual(read("sorted.txt").trim().split("\\n"), ["Bern", "Cairo", "Lima", "Oslo"]);',
  solution: { files: { "sorted.txt": "Bern\nCairo\nLima\nOslo\n" } },
};
