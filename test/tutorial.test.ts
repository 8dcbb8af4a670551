// Follows each tutorial in a terminal, as a reader without a key would, and waits for every output that it shows.
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { ctrl, show } from "./frontends/tui/screen.ts";
import { PROGRAM, place } from "./support/program.ts";

const CHECKOUT = join(import.meta.dirname, "..");
/** scripts/check-install.mjs tests the installation. Here, `reins` is the checkout's build. */
const INSTALL = 'npm install --global --ignore-scripts "./$(npm pack --silent)"';
const KEYS = { Enter: "\r", "Ctrl+C": ctrl("c") };
const PAGES = [
  { tutorial: "docs/tutorial.md", readme: "README.md", locale: "en_US.UTF-8" },
  { tutorial: "docs/tutorial.zh.md", readme: "README.zh.md", locale: "zh_CN.UTF-8" },
];

/** A page's shell commands, messages, key presses and outputs, in order. */
function readSteps(page) {
  const markdown = readFileSync(join(CHECKOUT, page), "utf8").replaceAll("\r\n", "\n");
  return [...markdown.matchAll(/```(\w+)\n(.*?)\n```|<kbd>(.*?)<\/kbd>/gs)].flatMap(([, language, block, key]) => {
    if (key) return { kind: "key", text: key };
    if (language === "sh") return block.split("\n").map((text) => ({ kind: "command", text }));
    return block.startsWith("› ") ? { kind: "message", text: block.slice(2) } : { kind: "output", text: block };
  });
}

/** Matches an output's lines one after another, with any times and token counts. A line of "…" stands for any lines. */
function patternOf(output) {
  const lines = output.split("\n").map((line) => {
    if (line === "…") return "[^]*";
    const escaped = line.trim().replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
    return `.*${escaped.replace(/\d+\\\.\d(s|k tok)/g, "[\\d.]+(m?s|k tok)").replace(/ +/g, " +")}.*\\n`;
  });
  return new RegExp(lines.join(""));
}

async function openShell(locale) {
  const here = place();
  here.home.write("bin/reins", `#!/bin/sh\nexec "${process.execPath}" "${PROGRAM}" "$@"\n`);
  chmodSync(here.home.path("bin/reins"), 0o755);
  const model = here.start(["demo", "--serve"]);
  await vi.waitFor(() => expect(model.seen.stdout).toContain("\n"), 30_000);
  const env = {
    PATH: `${here.home.path("bin")}:${here.env().PATH}`,
    LANG: locale,
    PS1: "[\\# status $?] ",
    npm_config_update_notifier: "false",
  };
  const terminal = show(here, { file: "bash", args: ["--norc", "--noediting"], env });
  let commands = 1;
  const hasPrompt = (text) => text.includes(`[${commands} status`);
  const isIdle = (text) => text.trimEnd().endsWith("/help");
  const shell = {
    here,
    terminal,
    /** Returns when the command has ended, or has opened Reins's screen. */
    async run(command) {
      expect(await terminal.until(hasPrompt)).toContain(`[${commands} status 0]`);
      terminal.type(`${command}\r`);
      commands++;
      await terminal.until((text) => hasPrompt(text) || isIdle(text));
    },
    async send(message) {
      await terminal.until(isIdle);
      await terminal.say(message);
    },
  };
  await shell.run(model.seen.stdout.trim());
  await shell.run(`cd "${CHECKOUT}"`);
  return shell;
}

test.skipIf(process.platform === "win32").each(PAGES)(
  "$tutorial works as written",
  async ({ tutorial, locale }) => {
    const { here, terminal, run, send } = await openShell(locale);
    for (const { kind, text } of readSteps(tutorial)) {
      if (kind === "command" && text !== INSTALL) await run(text);
      if (kind === "message") await send(text);
      if (kind === "output") await terminal.until(patternOf(text));
      if (kind === "key") {
        // A card takes no key until the keyboard has been still.
        await sleep(700);
        await terminal.press(KEYS[text] ?? text);
      }
    }
    await run("reins copies");
    expect(terminal.text).not.toContain("try-1");
    expect(here.home.text("reins-tutorial/cart.mjs")).toContain("sum += item.price * (item.quantity ?? 1)");
    expect(here.home.text("reins-tutorial/test/cart.test.mjs")).not.toContain("skip");
  },
  120_000,
);

test("both tutorials take the same steps", () => {
  const outline = ({ kind, text }) => (kind === "command" || kind === "key" ? text.replace(/-p ".*?"/, "-p") : kind);
  const [english, chinese] = PAGES.map(({ tutorial }) => readSteps(tutorial).map(outline));
  expect(chinese).toEqual(english);
  expect(english[0]).toBe(INSTALL);
});

test.each(PAGES)("$readme shows only output that the tutorial's test has seen", ({ tutorial, readme }) => {
  const outputsOf = (page) => readSteps(page).flatMap(({ kind, text }) => (kind === "output" ? text : []));
  expect(outputsOf(readme)).not.toEqual([]);
  expect(outputsOf(tutorial)).toEqual(expect.arrayContaining(outputsOf(readme)));
});
