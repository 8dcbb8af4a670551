import { resolve } from "node:path";
import { expect, test } from "vitest";
import { MODES } from "../../src/core/events/decision.ts";
import { judge } from "../../src/policy/policy.ts";
import { context, WORKSPACE } from "./context.ts";

const on = (kind, path, more = {}, named = path) =>
  judge({ kind, path: resolve(WORKSPACE, path), named: resolve(WORKSPACE, named) }, `${kind}_file`, context(more));

test.each([
  ["plan", "deny"],
  ["review", "ask"],
  ["ask", "allow"],
  ["auto", "allow"],
  ["full", "allow"],
])("in %s mode an edit in the workspace gets %s, and a read is allowed", (mode, action) => {
  expect(on("write", "src/a.ts", { mode }).action).toBe(action);
  expect(on("read", "src/a.ts", { mode }).action).toBe("allow");
});

test.each(
  Object.entries({
    outside: ["../shop-old/a", "/etc/hosts", ".."],
    protected: [".git/config", "lib/.GIT/hooks/a", ".reins/tools/a.js", ".mcp.json", "../.reins/config.toml"],
    secret: [".env", "api/.env.local", "id_ed25519", "tls/a.pem", ".npmrc", "credentials.json", "../.ssh/config"],
  }).flatMap(([reason, paths]) => paths.map((path) => [path, reason])),
)("%s asks in every mode except full: %s", (path, reason) => {
  for (const kind of ["read", "write"]) {
    for (const mode of ["review", "ask", "auto"])
      expect(on(kind, path, { mode })).toEqual({ mode, action: "ask", reason });
    expect(on(kind, path, { mode: "full" }).action).toBe("allow");
  }
});

test.each([".", ".env.example", ".env.template", ".gitignore", ".github/a.yml", "id_rsa.pub", "..a", "src/key.ts"])(
  "%s is an ordinary path",
  (path) => {
    expect(on("write", path).action).toBe("allow");
  },
);

test("a link is guarded by both its own name and its target's", () => {
  expect(on("read", ".env", {}, "notes.txt").reason).toBe("secret");
  expect(on("read", "notes.txt", {}, ".env").reason).toBe("secret");
  expect(on("write", "/etc/hosts", {}, "link/hosts").reason).toBe("outside");
});

test("a readable folder may be read, but not written, and its secrets still ask", () => {
  const more = { readable: ["/home/ada/.reins/skills"] };
  expect(on("read", "../.reins/skills/a/SKILL.md", more).action).toBe("allow");
  expect(on("write", "../.reins/skills/a/SKILL.md", more).reason).toBe("protected");
  expect(on("read", "../.reins/skills/a/.env", more).reason).toBe("secret");
});

test("changing a settings file in use asks", () => {
  const more = { settingsFiles: [`${WORKSPACE}/harness/tools.json`] };
  expect(on("write", "harness/tools.json", more).reason).toBe("protected");
  expect(on("read", "harness/tools.json", more).action).toBe("allow");
});

test("a rule can deny a tool in every mode, but cannot allow a protected path", () => {
  for (const mode of MODES) expect(on("read", "a", { mode, deny: ["tool:read_file"] }).reason).toBe("denyRule");
  expect(on("read", ".env", { allow: ["tool:read_file"] }).action).toBe("ask");
});

test.each([
  [{ mode: "plan" }, true, { action: "allow" }],
  [{ mode: "plan", allow: ["tool:send"] }, false, { action: "ask", reason: "planMode" }],
  [{ mode: "auto", sandboxReady: true }, false, { action: "ask", rules: ["tool:send"] }],
  [{ allow: ["tool:send"] }, false, { action: "allow", reason: "rule" }],
  [{ allow: ["tool:sen", "send"] }, false, { action: "ask" }],
  [{ mode: "full" }, false, { action: "allow" }],
  [{ allow: ["tool:send"], deny: ["tool:send"] }, true, { action: "deny" }],
])("under %j a plugin's tool (read-only: %s) gets %j", (more, readOnly, verdict) => {
  expect(judge({ kind: "external", tool: "send", args: {}, readOnly }, "send", context(more))).toMatchObject(verdict);
});
