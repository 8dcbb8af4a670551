// What masking costs: the same command step with 10,000 known secrets and with none.
import { randomBytes } from "node:crypto";
import { DONE, shell } from "../support/endpoint.mjs";
import { sourceText, stage, TASK, tempFolder } from "../support/stage.mjs";
import { medians, ms } from "./figures.mjs";

const TOKENS = Array.from({ length: 10_000 }, () => `tok_${randomBytes(18).toString("base64url")}`);
const ENV = TOKENS.map((token, i) => `SERVICE_${i}_TOKEN=${token}\n`).join("");
/** A result holds 8 MB at most, so two commands print 5 MB each. Each secret appears once in each. */
const OUTPUT = TOKENS.map((token) => `${sourceText(8)}${token}\n`)
  .join("")
  .slice(0, 5_000_000);

async function measure(files) {
  const script = [shell("true"), shell("cat output.log"), shell("cat output.log; echo"), DONE];
  const staged = await stage(script, { work: tempFolder({ "output.log": OUTPUT, ...files }) });
  await staged.run(TASK);
  const { askedAt, answeredAt } = staged.endpoint;
  return { start: askedAt[0] - staged.startedAt, steps: askedAt[3] - answeredAt[1] };
}

export async function secrets() {
  const none = await medians(3, () => measure({}));
  const many = await medians(3, () => measure({ ".env": ENV }));
  return [
    ["Masking (median of 3)", "No secret file", "10,000 secrets", "Target"],
    ["Start to first request", ms(none.start), ms(many.start), ""],
    [
      "Two commands that print 10 MB",
      ms(none.steps),
      ms(many.steps),
      `under 1 s: ${many.steps < 1000 ? "met" : "**missed**"}`,
    ],
  ];
}
