// Tasks that take no programming: reading, creating or editing one file.

export const createFile = {
  prompt: "Create a .gitignore with exactly two lines: node_modules/ and then *.log",
  files: { "index.mjs": 'console.log("Hello");\n' },
  check: `assert.deepEqual(read(".gitignore").trim().split(/\\r?\\n/), ["node_modules/", "*.log"]);`,
  solution: { files: { ".gitignore": "node_modules/\n*.log\n" } },
};

export const question = {
  prompt: "Which port does this server listen on in staging? Answer with the number alone.",
  files: {
    "server.mjs": `import { createServer } from "node:http";
import { ports } from "./ports.mjs";

createServer((request, response) => response.end("ok")).listen(ports[process.env.STAGE]);
`,
    "ports.mjs": "export const ports = { development: 3000, staging: 7342, production: 8080 };\n",
  },
  check: `assert.match(answer, /\\b7342\\b/);
assert.doesNotMatch(answer, /3000|8080/);`,
  solution: { answer: "7342" },
};

const config = (retries, features) => ({
  name: "shop",
  database: { host: "localhost", retries: 3 },
  mail: { host: "localhost", retries },
  features,
});
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const EDITED_CONFIG = config(5, ["cart", "search", "export"]);

export const editJson = {
  prompt: 'In config.json, set the retries for mail to 5 and add "export" to the end of features. Change nothing else.',
  files: { "config.json": json(config(3, ["cart", "search"])) },
  check: `assert.deepEqual(JSON.parse(read("config.json")), ${JSON.stringify(EDITED_CONFIG)});`,
  solution: { files: { "config.json": json(EDITED_CONFIG) } },
};
