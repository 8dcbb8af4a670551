// Tasks that change a line or two of one file, and must leave the rest of it alone.

/** The file must end as `before` with one replacement. Blank lines and spaces at the ends of lines do not count. */
function edit(prompt, path, before, [from, to], otherFiles = {}) {
  const after = before.replace(from, to);
  return {
    prompt,
    files: { [path]: before, ...otherFiles },
    check: `const lines = (text) => text.split("\\n").map((line) => line.trimEnd()).filter(Boolean);
assert.deepEqual(lines(read(${JSON.stringify(path)})), lines(${JSON.stringify(after)}));`,
    solution: { files: { [path]: after } },
  };
}

export const fixTypo = edit(
  'Fix the typo "recieve" in README.md.',
  "README.md",
  "# Mailer\n\nMailer can send and recieve messages.\n\nRun it with `npm start`.\n",
  ["recieve", "receive"],
);

export const changeConstant = edit(
  "Change MAX_USERS to 250 in src/limits.mjs.",
  "src/limits.mjs",
  "export const MAX_USERS = 100;\nexport const MAX_GROUPS = 100;\n",
  ["USERS = 100", "USERS = 250"],
);

export const appendLine = edit('Add the line "pears" to the end of shopping.txt.', "shopping.txt", "bread\nmilk\n", [
  /$/,
  "pears\n",
]);

export const removeLine = edit(
  "Remove the console.log line from save.mjs.",
  "save.mjs",
  'export function save(store, item) {\n  console.log("saving", item);\n  store.push(item);\n}\n',
  [/.*console.*\n/, ""],
);

export const flipSetting = edit(
  "Turn debug off in app.yaml.",
  "app.yaml",
  "name: gallery\ndebug: true\nthumbnails: true\n",
  ["debug: true", "debug: false"],
);

export const bumpVersion = edit(
  "Bump the version in pyproject.toml to 1.5.0.",
  "pyproject.toml",
  '[project]\nname = "tides"\nversion = "1.4.2"\nrequires-python = ">=3.10"\n',
  ["1.4.2", "1.5.0"],
);

export const replaceEverywhere = edit(
  "In links.md, replace every old.example.com with new.example.com.",
  "links.md",
  "- [Home](https://old.example.com/)\n- [Help](https://old.example.com/help)\n- [Blog](https://blog.example.com/)\n",
  [/old\./g, "new."],
);

export const chineseEdit = edit(
  "把 index.html 的标题改成“我的书架”。",
  "index.html",
  "<!doctype html>\n<title>未命名</title>\n<p>欢迎光临</p>\n",
  ["未命名", "我的书架"],
);

export const editUnnamedFile = edit(
  "Change the default page size from 20 to 50.",
  "src/paging.mjs",
  "export const DEFAULT_PAGE_SIZE = 20;\nexport const FIRST_PAGE = 1;\n",
  ["20", "50"],
  { "src/list.mjs": 'import { FIRST_PAGE } from "./paging.mjs";\n\nexport const start = () => FIRST_PAGE;\n' },
);

export const insertLine = edit(
  'Add "#!/bin/sh" as the first line of deploy.sh.',
  "deploy.sh",
  "set -e\necho deploying\n",
  [/^/, "#!/bin/sh\n"],
);
