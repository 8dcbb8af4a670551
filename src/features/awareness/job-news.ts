import type { JobEnd } from "../../core/events/notice.ts";
import type { Call } from "../../core/events/reply.ts";
import { type Event, unwrapEvent } from "../../core/events.ts";
import type { Kept } from "../../core/kept.ts";
import type { Command } from "../../sandbox/shell.ts";
import type { Agent } from "../../session/agent.ts";
import { describeExit } from "../../tools/run-command.ts";
import { oneLine } from "../../util/format.ts";
import { argumentsOf } from "../../views/calls.ts";
import type { Report } from "./knowledge.ts";

const MAX_LINE_LENGTH = 200;
const MAX_OUTPUT_LINES = 5;

interface StartedJob {
  id: number;
  line: string;
  /** The sequence number and time of the tool result that started the job. Another conversation may reuse its id. */
  seq: number;
  at: number;
  /** Set once the user has been told that the job ended. */
  announced?: JobEnd;
}

/** Builds from events the list of jobs that the model believes to be running. A subagent's jobs count too. */
class BelievedJobs {
  running: StartedJob[] = [];
  lastId = 0;
  /** The calls of the newest reply of the agent and of each of its subagents. */
  readonly #calls = new Map<string | undefined, Call[]>();

  apply(logged: Event): void {
    const event = unwrapEvent(logged);
    const caller = logged.type === "child" ? (logged.call ?? "") : undefined;
    if (logged.type === "ended") this.#calls.clear();
    if (event.type === "reply") this.#calls.set(caller, event.calls);
    if (event.type === "result" && event.job) {
      const call = this.#calls.get(caller)?.find(({ id }) => id === event.call);
      const line = String(call ? argumentsOf(call).command : "");
      this.lastId = Math.max(this.lastId, event.job);
      this.running.push({ id: event.job, line, seq: event.seq, at: event.at });
    }
    if (event.type === "result" && event.jobEnded) {
      const ended = this.running.findLast(({ id }) => id === event.jobEnded);
      this.running = this.running.filter((job) => job !== ended);
    }
    if (logged.type === "known") this.running = this.running.filter(({ seq }) => !logged.jobs?.includes(seq));
    if (logged.type === "known" && logged.adoptedJob)
      this.running.push({ ...logged.adoptedJob, seq: logged.seq, at: logged.at });
    if (logged.type === "notice" && logged.about === "jobEnded") {
      const job = this.running.find(({ seq }) => seq === logged.of);
      if (job) job.announced = logged;
    }
  }
}

/** Tells the user at once, and the model before its next request, that a job has ended. */
export class JobNews {
  readonly #believed: () => BelievedJobs;
  readonly #watched = new WeakSet<Command>();

  constructor(private readonly agent: Agent) {
    this.#believed = agent.conversationLog.follow(() => new BelievedJobs());
    agent.jobs.continueAfter(this.#believed().lastId);
  }

  /** Whether any job was running when the model was last told about the jobs. */
  get hasRunning(): boolean {
    return this.#believed().running.length > 0;
  }

  collect(): Report {
    const adopted = this.#adoptUnknown();
    for (const job of this.#believed().running) this.#watch(job);
    this.#announce();
    const ended = this.#listEnded();
    const news = [...adopted, ...ended.map(describeEnd)];
    return ended.length > 0 ? { news, known: { jobs: ended.map(({ of }) => of) } } : { news };
  }

  listKept(): Kept[] {
    const lines = [...this.agent.jobs.byId].flatMap(([id, { line, exit }]) =>
      exit ? [] : `${id}: ${this.#shorten(line)}`,
    );
    if (lines.length === 0 && this.#believed().lastId === 0) return [];
    return [{ heading: "The jobs that are still running:", text: lines.join("\n") || "None.", isRepeated: true }];
  }

  /** Tells the model of running jobs that its history does not hold, as after an undo of the turn that started them. */
  #adoptUnknown(): string[] {
    if (this.agent.profile) return [];
    const known = new Set(this.#believed().running.map((job) => this.#findCommand(job)));
    return [...this.agent.jobs.byId].flatMap(([id, command]) => {
      if (command.exit || known.has(command)) return [];
      const adoptedJob = { id, line: this.#shorten(command.line) };
      this.agent.conversationLog.log.append({ type: "known", adoptedJob });
      return `Job ${adoptedJob.id} (${adoptedJob.line}) was started earlier and is still running.`;
    });
  }

  /** Finds the command of a job. Returns undefined if the job belongs to an earlier run of Reins. */
  #findCommand({ id, at }: StartedJob): Command | undefined {
    const command = this.agent.jobs.byId.get(id);
    return command && command.startedAt <= at ? command : undefined;
  }

  #listEnded(): JobEnd[] {
    return this.#believed().running.flatMap((job) => {
      const command = this.#findCommand(job);
      if (command && !command.exit) return [];
      if (job.announced) return job.announced;
      const end = { of: job.seq, job: job.id, command: this.#shorten(command?.line ?? job.line), exit: command?.exit };
      return command?.exit?.code ? { ...end, lastOutput: this.#readLastOutput(command) } : end;
    });
  }

  #watch(job: StartedJob): void {
    const command = this.#findCommand(job);
    if (!command || this.#watched.has(command)) return;
    this.#watched.add(command);
    void command.exited.then(() => {
      const { history, isClosed } = this.agent.conversationLog;
      // Say nothing while a `job` call is running, because its result may report the same thing.
      if (!isClosed && !history.open.some(({ name }) => name === "job")) this.#announce();
    });
  }

  #announce(): void {
    if (this.agent.profile) return;
    const announced = this.#believed().running.flatMap(({ seq, announced }) => (announced ? seq : []));
    for (const end of this.#listEnded()) {
      if (!announced.includes(end.of))
        this.agent.conversationLog.log.append({ type: "notice", about: "jobEnded", ...end });
    }
  }

  #readLastOutput({ output }: Command): string {
    const lines = this.agent.conversationLog.log.mask(output.preview).trimEnd().split("\n");
    return lines
      .slice(-MAX_OUTPUT_LINES)
      .map((line) => oneLine(line, MAX_LINE_LENGTH))
      .join("\n");
  }

  /** Masks and shortens a command line. Masking comes first, or half of a secret could remain after the cut. */
  #shorten(line: string): string {
    return oneLine(this.agent.conversationLog.log.mask(line), MAX_LINE_LENGTH);
  }
}

function describeEnd({ job, command, exit, lastOutput }: JobEnd): string {
  if (!exit) return `Job ${job} (${command}) ended with the last run of Reins. Start it again if you need it.`;
  if (exit.signal) return `Job ${job} (${command}) was ended by ${exit.signal}.`;
  const ending = `Job ${job} (${command}) has ended (${describeExit(exit)}).`;
  return lastOutput ? `${ending} Its output ends with:\n${lastOutput}` : ending;
}
