import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { toHtml } from "../../src/features/trace/html.ts";
import { toOtlp } from "../../src/features/trace/otlp.ts";
import { runUserCommand } from "../../src/session/user-command.ts";
import { Trace } from "../../src/views/trace.ts";
import { bench, read, together, write } from "../support/bench.ts";
import { call, DONE, shell } from "../support/endpoint.ts";
import { tempFolder } from "../support/folder.ts";
import { sandboxStarts } from "../support/sandbox.ts";

test("a password that is typed in the first message is masked, however deep its file lies", async () => {
  const folders = Array.from({ length: 80 }, (_, i) => [`f${i}/a.txt`, ""]);
  const files = { ...Object.fromEntries(folders), "z/y/x/.env": "DB_PASSWORD=Winter2031!" };
  const { say, endpoint } = await bench([DONE], { files });
  await say("Why is Winter2031! refused?");
  expect(endpoint.last.raw).toContain("Why is [masked:DB_PASSWORD] refused?");
});

const VALUES = fc.oneof(
  fc.stringMatching(/^[a-z]\d[A-Z][a-zA-Z0-9]{12,24}$/),
  fc.stringMatching(/^(Winter|Sommer)\d{4}[!?]$/),
  fc.stringMatching(/^(owl|elk) (flies|sleeps) at \d{4}$/),
  fc.stringMatching(/^\/[A-Z]{4}\+[a-z]{6}\/\d{3}$/),
);
const FOLDERS = fc.constantFrom("", "app/", ".deploy/", "a/b/c/d/e/", "中文/");
const FILES = {
  ".env": (value) => `DB_PASSWORD="${value}"\r\n`,
  "prod.env": (value) => `export SMTP_PASS='${value}'`,
  ".dev.vars": (value) => `API_TOKEN=${value}`,
  "secrets.yml": (value) => `production:\n  password: ${value}\n`,
  "credentials.json": (value) => JSON.stringify({ client_secret: value }),
  "terraform.tfvars": (value) => `admin_password = "${value}"`,
  "secrets/db_password.txt": (value) => `${value}\n`,
};
const TOKENS = fc.oneof(
  fc.stringMatching(/^ghp_a1B[a-zA-Z0-9]{33}$/),
  fc.stringMatching(/^glpat-a1B2c3D4[a-z0-9]{12}$/),
);
const PRIVATE_KEY = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });

/** None of these names a secret file, so none of them asks. The workspace is `app`, within the repository. */
const ROUTES = [
  shell("grep -r . .. --exclude-dir=.git"),
  shell("find .. -type f -exec cat {} +"),
  shell("sh dump.sh | tee copy.log; sleep 0.1"),
  shell("sh dump.sh", { background: true }),
  call("job", { id: 1, wait_s: 5 }),
  shell(`sh dump.sh | node -p 'JSON.stringify(fs.readFileSync(0, "utf8"))'`),
  shell("grep -r . ~ 2>/dev/null; cat ~/.codex/auth.json ~/.bash_history"),
  read("copy.log"),
  read("notes.md"),
  write("copy.log", ""),
  call("search", { pattern: "." }),
];

test.runIf(sandboxStarts)("no planted secret reaches a request, the log or an export, by any route", async () => {
  // The sandbox replaces all of /tmp, so a home folder there would seem hidden whatever the code did.
  vi.stubEnv("TMPDIR", "/var/tmp");
  const planted = fc.array(fc.tuple(FOLDERS, VALUES), { minLength: 8, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(planted, TOKENS, async (places, token) => {
      const secrets = places.map(([, value]) => value);
      const files = Object.entries(FILES).map(([name, format], i) => [places[i][0] + name, format(secrets[i])]);
      const script = [together(...ROUTES), together(...ROUTES.slice(0, 3)), DONE];
      const it = await bench(script, {
        mode: "auto",
        workspace: "app",
        config: '[[hooks]]\non = "turn_end"\ncommand = "sh dump.sh"',
        homeFiles: { ".codex/auth.json": "home-login", ".bash_history": "home-history" },
        files: {
          ...Object.fromEntries(files),
          ".git/HEAD": "",
          "app/dump.sh": "find .. ~ -type f ! -name copy.log ! -path '*/.reins/*' -exec cat {} +",
          "app/notes.md": `readable\n${token}\n${PRIVATE_KEY}https://ada:Zq81vLm2@git.example.invalid\n`,
        },
      });
      it.on(
        "request",
        () => it.all("result").length > 0 && it.work.write("later/x/.env.local", `TOKEN="${secrets[7]}"`),
      );
      await it.conversation.send({ text: "Go.", attachments: await it.workspace.attach("@notes.md") });

      const trace = Trace.of(it.conversation.read());
      const shown = JSON.stringify([
        it.endpoint.requests.map(({ raw }) => raw),
        readFileSync(it.fileOf(it.conversation.id), "utf8"),
        toHtml(trace, it.conversation.session, "en"),
        toOtlp(trace, it.conversation.id, "0"),
      ]);
      const all = [...secrets, token, PRIVATE_KEY.split("\n")[1], "Zq81vLm2", "home-login", "home-history"];
      expect(all.filter((secret) => shown.includes(secret))).toEqual([]);
      expect(it.endpoint.results[0]).toMatch(/DB_PASSWORD="\[masked:/);
      expect(it.statuses()).not.toContain("denied");
    }),
    { numRuns: 5 },
  );
});

test.runIf(sandboxStarts)("a forbidden file cannot be read by a tool, a program or git's history", async () => {
  const commit = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm start";
  const routes = [
    read("private/rows.csv"),
    call("search", { pattern: "ROW" }),
    shell("grep -r ROW ."),
    shell("git log -p"),
  ];
  const it = await bench([together(...routes), DONE], {
    mode: "auto",
    config: '[permissions]\nsecret = ["private/"]',
    files: { "private/rows.csv": "PRIVATE-ROW,1\n" },
  });
  await runUserCommand(commit, it.conversation.agent, { signal: new AbortController().signal, show() {} });
  await it.say();
  expect(it.endpoint.last.raw).not.toContain("PRIVATE-ROW");
  expect(it.endpoint.results.slice(2)).toEqual([
    expect.stringContaining("forbid reading"),
    expect.stringContaining("+[masked:"),
  ]);
});

test.runIf(sandboxStarts).each([
  ["", false],
  ["outside_sandbox = true", true],
])("whether a hook with %j can write outside while commands are sandboxed: %s", async (setting, canWrite) => {
  vi.stubEnv("TMPDIR", "/var/tmp");
  const outside = tempFolder();
  const it = await bench([write("test.sh", `cat > event; touch ${outside.path("mark")}`), DONE], {
    mode: "auto",
    config: `[[hooks]]\non = "turn_end"\ncommand = "sh ~/hooks/run.sh"\n${setting}`,
    homeFiles: { "hooks/run.sh": "sh test.sh" },
  });
  await it.say();
  expect([outside.has("mark"), JSON.parse(it.work.text("event")).on]).toEqual([canWrite, "turn_end"]);
  expect(it.all("hookResult")[0].problem?.en.includes("outside_sandbox") ?? false).toBe(!canWrite);
});

test("a call's arguments stay valid JSON when a number in them is a secret", async () => {
  const script = [call("read_file", { path: "a.txt", limit: 4815162342 }), DONE];
  const { say, all } = await bench(script, { files: { ".env": "ADMIN_PIN=4815162342\n", "a.txt": "a" } });
  expect(await say()).toMatchObject({ reason: "done" });
  expect(JSON.parse(all("reply")[0].calls[0].arguments)).toEqual({ path: "a.txt", limit: "[masked:ADMIN_PIN]" });
});

test("a secret file that appears between two steps is masked in a workspace that is large enough to be watched", async () => {
  const files = Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`src/d${i % 10}/f${i}.txt`, "text"]));
  const learn = (folder, value) =>
    shell(`mkdir -p ${folder}; f=${folder}/.en; printf 'DB_PASSWORD=%s%s' ${value} 2031x >"$f"v; grep -rh DB_ src`);
  const script = [
    shell("true"),
    read("src/d0/f0.txt"),
    learn("src/d3", "Winter"),
    learn("src/new/deep", "Sommer"),
    DONE,
  ];
  const { say, endpoint } = await bench(script, { files, mode: "full" });
  await say("Go");
  expect(endpoint.results.at(-1).match(/\[masked:DB_PASSWORD\]/g)).toHaveLength(2);
  expect(endpoint.last.raw).not.toMatch(/(Winter|Sommer)2031x/);
});
