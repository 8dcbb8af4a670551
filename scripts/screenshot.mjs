// Makes the READMEs' pictures: the demo in a terminal emulator, when it has ended with its receipt.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pictureOf } from "./support/picture.mjs";
import { cleanUp, PROGRAM, tempFolder } from "./support/stage.mjs";
import { openTerminal } from "./support/terminal.mjs";

for (const language of ["en", "zh"]) {
  const home = tempFolder();
  const terminal = openTerminal(process.execPath, [PROGRAM, "demo", "--lang", language, "--workspace", "clock"], {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, TERM: "xterm-256color" },
    columns: 124,
    rows: 39,
  });
  await terminal.until(/╭─.*runs\.log/s);
  await sleep(1000);
  terminal.type("y");
  await terminal.until(/node --test \(/);
  await sleep(500);
  writeFileSync(join(import.meta.dirname, `../docs/screen.${language}.svg`), pictureOf(terminal.screen));
  terminal.kill();
}
cleanUp();
