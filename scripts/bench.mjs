// Measures the built program against a scripted endpoint, and prints Markdown. Arguments choose sections by name.
import { availableParallelism, cpus } from "node:os";
import { copies } from "./bench/copies.mjs";
import { features } from "./bench/features.mjs";
import { conversations, edit, files, headless, output, sandbox, snapshots, steps } from "./bench/headless.mjs";
import { receipt } from "./bench/receipt.mjs";
import { review } from "./bench/review.mjs";
import { messages, screen, tabs } from "./bench/screen.mjs";
import { secrets } from "./bench/secrets.mjs";
import { chosenFrom, cleanUp } from "./support/stage.mjs";

/** Each resolves to the rows of its table, the first of which is the heading. */
const sections = chosenFrom({
  headless,
  screen,
  tabs,
  steps,
  messages,
  conversations,
  files,
  edit,
  snapshots,
  sandbox,
  secrets,
  review,
  receipt,
  copies,
  output,
  features,
});

console.log(`Node ${process.version} on ${process.platform}, ${availableParallelism()} × ${cpus()[0]?.model}.`);
for (const [, section] of sections) {
  const [heading, ...rows] = await section();
  const lines = [heading, heading.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`\n${lines.join("\n")}`);
  cleanUp();
}
