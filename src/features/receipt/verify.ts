import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Receipt } from "../../core/events/receipt.ts";
import { listEventsInEffect } from "../../core/undone.ts";
import type { Agent } from "../../session/agent.ts";
import type { Session } from "../../session/commands/session.ts";
import { readTextFile } from "../../system/files/files.ts";
import { UserError } from "../../util/phrase.ts";
import { type CheckRequest, logReceipt, readReceipt, runCheck } from "./api.ts";
import { readScripts } from "./checks/package-script.ts";
import { texts } from "./texts.ts";

const LOCK_FILES = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run" };
/**
 * The usual test command for a project that has the given file. If a pattern is given, the file's content must match
 * it.
 */
const USUAL_CHECKS: [file: string, command: string, content?: RegExp][] = [
  ["Cargo.toml", "cargo test"],
  ["go.mod", "go test ./..."],
  ["mvnw", "./mvnw test"],
  ["pom.xml", "mvn test"],
  ["gradlew", "./gradlew test"],
  ["Makefile", "make test", /^test:/m],
  ["uv.lock", "uv run pytest", /name = "pytest"/],
  ["pyproject.toml", "pytest", /pytest/],
  ["pytest.ini", "pytest"],
  ["manage.py", "python3 manage.py test"],
];

/**
 * Lists the checks that a receipt still needs: those that ran before later changes, or the project's own if none has
 * run.
 */
export function listChecksToRun({ checkout, conversationLog }: Agent, { checks }: Receipt): CheckRequest[] {
  const runs = listEventsInEffect(conversationLog.read()).filter((event) => event.type === "check");
  const open = checks.filter(
    ({ stale, state, superseded, why }) => !superseded && why !== "notRun" && (stale || state !== "passed"),
  );
  const reruns = open.flatMap(({ command, folder }) => {
    const run = runs.findLast((each) => each.command === command && each.folder === folder);
    return run?.rerun ? { command: run.rerun, folder, sandboxed: run.sandboxed } : [];
  });
  if (reruns.length > 0 || checks.some(({ state, stale }) => state === "passed" && !stale)) return reruns;
  const { config, workspace } = checkout.settings;
  return (config.checks?.commands ?? findUsualCheck(workspace)).map((command) => ({ command }));
}

function findUsualCheck(workspace: string): string[] {
  const has = (name: string): boolean => existsSync(join(workspace, name));
  const script = readScripts(workspace)?.test;
  if (typeof script === "string" && !script.includes("no test specified"))
    return [`${Object.entries(LOCK_FILES).find(([file]) => has(file))?.[1] ?? "npm"} test`];
  const usual = USUAL_CHECKS.find(
    ([file, , content]) => has(file) && (content?.test(readTextFile(join(workspace, file)) ?? "") ?? true),
  );
  return usual ? [usual[1]] : [];
}

/** `/verify`: runs the given command, or else the stale or missing checks, and shows a new receipt. */
export async function verify(session: Session, command: string): Promise<void> {
  const { conversation, prompter } = session;
  if (!conversation.session) throw new UserError(texts.nothingYet);
  const receipt = await readReceipt(conversation.agent, "turn");
  const requests = command ? [{ command }] : listChecksToRun(conversation.agent, receipt);
  if (requests.length > 0) return runChecks(session, requests);
  if (receipt.verdict !== "passed") throw new UserError(texts.noCheckKnown, 2);
  prompter.say(texts.nothingStale, "ok");
}

async function runChecks({ conversation, prompter }: Session, requests: CheckRequest[]): Promise<void> {
  const { agent } = conversation;
  const run = async (signal: AbortSignal): Promise<boolean> => {
    let passed = true;
    await agent.permissions.ready;
    for (const request of requests) {
      if (signal.aborted) break;
      const { state } = await runCheck(agent, request, signal);
      passed &&= state === "passed";
    }
    await agent.checkout.folders.endTurn(conversation.id);
    await logReceipt(agent);
    return passed;
  };
  const passed = await prompter.during(texts.checking, () => conversation.exclusively(run));
  if (!passed) prompter.say(texts.didNotPass, "failed");
}

/** Offers, in the terminal UI, to run the checks that a receipt lacks when the user presses Enter on an empty input. */
export function offerChecks(session: Session, receipt: Receipt): void {
  const isOpen = receipt.verdict === "stale" || (receipt.verdict === "unchecked" && receipt.files.length > 0);
  const requests = isOpen ? listChecksToRun(session.conversation.agent, receipt) : [];
  if (requests.length === 0) return;
  const hint = texts.offer(requests.map(({ command }) => command).join("; "));
  const turn = session.conversation.history;
  // An undo builds a new history object, which cancels the offer.
  const stillApplies = (): boolean => session.conversation.history === turn;
  session.screen?.offer({ hint, stillApplies, accept: () => runChecks(session, requests) });
}
