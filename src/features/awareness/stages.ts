import type { AllowedCall } from "../../core/gate.ts";
import type { Outcome } from "../../core/tool.ts";
import type { RunningAgent, Stages } from "../../session/stages.ts";
import { AcceptedPlan } from "./accepted-plan.ts";
import { FileNews } from "./file-news.ts";
import { checkHead, listKeptHead } from "./git-news.ts";
import { JobNews } from "./job-news.ts";
import { Knowledge } from "./knowledge.ts";

/** Before each request, sends the model one note about everything that has changed since its last request. */
export function createAwarenessStages(agent: RunningAgent): Stages {
  const { conversationLog, checkout } = agent;
  const { log } = conversationLog;
  const knowledge = conversationLog.follow(() => new Knowledge(checkout.settings.workspace));
  const plan = conversationLog.follow(() => new AcceptedPlan());
  const files = new FileNews(agent, knowledge);
  const jobs = new JobNews(agent);
  /**
   * The event number at the last check. The check runs twice before a request, and the second is skipped unless a new
   * event came.
   */
  let checkedAtSeq = 0;

  /**
   * Git changes that others made just before one of the model's own git commands. That command would otherwise hide
   * them.
   */
  let beforeOwnGit: string[] = [];

  async function aroundCall(call: AllowedCall, run: () => Promise<Outcome>): Promise<Outcome> {
    if (call.effect.kind === "command" && /\bgit\b/.test(call.effect.line)) {
      const { news } = await checkHead(agent, knowledge());
      if (news.length > 0) beforeOwnGit = ["This happened in git just before your last commands ran:", ...news];
    }
    return files.aroundCall(call, run);
  }

  async function tellModel(): Promise<void> {
    if (checkedAtSeq === log.nextSeq) return;
    const git = await checkHead(agent, knowledge());
    const onFiles = await files.collect(jobs.hasRunning);
    const onJobs = jobs.collect();
    const gitNews = git.news.length > 0 ? git.news : beforeOwnGit;
    beforeOwnGit = [];
    const text = [...gitNews, ...onFiles.news, ...onJobs.news].join("\n");
    if (text) log.append({ type: "note", text });
    // Log what the model knows after logging the note. If Reins is killed in between, the note is repeated instead of
    // lost.
    const known = { ...git.known, ...onFiles.known, ...onJobs.known };
    if (Object.keys(known).length > 0) log.append({ type: "known", ...known });
    checkedAtSeq = log.nextSeq;
  }

  return {
    call: { around: aroundCall },
    turn: {
      async accept({ attachments = [], skill }) {
        files.noteAttachments(skill ? [...attachments, { name: skill }] : attachments);
      },
      beforeRequest: tellModel,
      async end(ending) {
        files.endTurn();
        return ending;
      },
    },
    keep: () => [...plan().listKept(), ...jobs.listKept(), ...files.listKept(), ...listKeptHead(agent, knowledge())],
  };
}
