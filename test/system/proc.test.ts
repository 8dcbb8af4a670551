import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { isAnyLiving } from "../../src/system/processes/proc.ts";

/** Runs a line in a process group of its own, and reads the process id that it prints. */
async function start(line) {
  const leader = spawn("bash", ["-c", line], { detached: true });
  const [printed] = await once(leader.stdout, "data");
  return { leader, printed: Number(printed) };
}

describe.runIf(process.platform === "linux")("waiting for processes to end", () => {
  test("does not wait for a zombie that nobody reaps", async () => {
    const { leader, printed: job } = await start("set -m; sleep 60 & echo $!; exec sleep 60");
    onTestFinished(() => void leader.kill("SIGKILL"));
    // Unlike the shell, `sleep` never reaps its children.
    await expect.poll(() => readFileSync(`/proc/${leader.pid}/comm`, "utf8"), { timeout: 20_000 }).toBe("sleep\n");
    expect(isAnyLiving([job], job)).toBe(true);
    process.kill(job, "SIGKILL");
    await expect.poll(() => isAnyLiving([job], job), { timeout: 20_000 }).toBe(false);
    expect(process.kill(-job, 0)).toBe(true);
  });

  test("waits for a member of the group whose parent has exited", async () => {
    const { leader, printed: orphan } = await start("sleep 60 & echo $!; read -r");
    onTestFinished(() => void process.kill(orphan, "SIGKILL"));
    leader.stdin.end();
    await once(leader, "exit");
    expect(isAnyLiving([leader.pid], leader.pid)).toBe(true);
  });
});
