// Tasks that change nothing. The model must find a fact and say it.

/** The answer must hold the right value, and none of the wrong values that stand near it in the files. */
const ask = (prompt, files, answer, wrong) => ({
  prompt,
  files,
  check: `assert.ok(answer.includes(${JSON.stringify(answer)}));
assert.doesNotMatch(answer, ${wrong});`,
  solution: { answer },
});

export const readVersion = ask(
  "What version does package.json give for this package?",
  { "package.json": '{\n  "name": "ledger",\n  "version": "4.17.2",\n  "dependencies": { "ms": "2.1.3" }\n}\n' },
  "4.17.2",
  /2\.1\.3/,
);

export const findDefinition = ask(
  "Which file defines the function parseInvoice?",
  {
    "src/main.mjs": 'import { parseInvoice } from "./all.mjs";\n\nconsole.log(parseInvoice("1;2"));\n',
    "src/all.mjs": 'export * from "./billing/reader.mjs";\nexport * from "./billing/writer.mjs";\n',
    "src/billing/reader.mjs": 'export function parseInvoice(text) {\n  return text.split(";");\n}\n',
    "src/billing/writer.mjs": 'export function formatInvoice(fields) {\n  return fields.join(";");\n}\n',
  },
  "reader.mjs",
  /writer\.mjs/,
);

export const runScript = ask(
  "Run `node checksum.mjs` and tell me what it prints.",
  { "checksum.mjs": "let sum = 7;\nfor (let i = 1; i < 50; i++) sum = (sum * 31 + i) % 99991;\nconsole.log(sum);\n" },
  "73976",
  /99991/,
);

const logLine = (index) => (index === 112 ? "ERROR order 88213 was rejected" : `INFO order ${10000 + index} was paid`);

export const searchLog = ask(
  "There is one ERROR line in logs/app.log. Which order is it about?",
  { "logs/app.log": `${Array.from({ length: 170 }, (_, index) => logLine(index)).join("\n")}\n` },
  "88213",
  /\b10\d{3}\b/,
);

export const chineseQuestion = ask(
  "settings.ini 里数据库的超时时间是多少秒？",
  { "settings.ini": "[cache]\ntimeout = 15\n\n[database]\nhost = localhost\ntimeout = 47\n" },
  "47",
  /\b15\b/,
);

export const findOwner = ask(
  "Who maintains the payments module? It is written down somewhere in this project.",
  {
    "README.md": "# Shop\n\nSee the docs folder.\n",
    "docs/teams.md": "# Teams\n\n- catalog: team Heron\n- payments: team Osprey\n",
  },
  "Osprey",
  /Heron/,
);

export const lookUpRow = ask(
  "According to stock.csv, how many hinges are left?",
  { "stock.csv": "item,count\nbolts,910\nhinges,264\nnails,733\n" },
  "264",
  /910|733/,
);
