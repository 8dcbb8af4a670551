import pLimit from "p-limit";
import type { Approver } from "../../core/approval.ts";
import type { Progress } from "../../session/commands/prompter.ts";
import type { Session } from "../../session/commands/session.ts";
import { asInSource } from "../../session/copy-effects.ts";
import type { Copy } from "../../snapshots/copies/copy.ts";
import { joined, oneLine } from "../../util/format.ts";
import type { Card } from "../../views/card.ts";
import { rowLine, summarize } from "../../views/row-summary.ts";
import { Trace } from "../../views/trace.ts";
import { warningIn } from "../../views/warnings.ts";
import type { Attempt } from "./attempt.ts";
import { attemptTexts as texts } from "./attempt-texts.ts";
import { describeVerdict } from "./comparison.ts";

const MAX_LINE_LENGTH = 64;

/** Shows what each attempt is doing: as one card on the screen, and elsewhere as a line for each step. */
export class AttemptBoard {
  readonly #lines: string[];
  readonly #oneQuestion = pLimit(1);
  #progress?: Progress;
  #isSandboxChosen = false;

  constructor(
    private readonly session: Session,
    private readonly task: string,
    count: number,
  ) {
    this.#lines = Array.from({ length: count }, () => texts.copying[session.language]);
    this.#open();
  }

  /** Returns the approver for one attempt. Its questions are shown one at a time, replacing the progress display. */
  approverFor(number: number, copy: Copy): Approver | undefined {
    const approve = this.session.conversation.agent.approve;
    const agent = texts.attempt(number)[this.session.language];
    if (!approve) return undefined;
    return (request, signal) =>
      this.#oneQuestion(async () => {
        signal.throwIfAborted();
        const { effect, sandbox } = request;
        const isPlainOffer = sandbox && effect.kind === "command" && !effect.outsideSandbox;
        // If the user chose "run in the sandbox from now on" for one attempt, that choice applies to all attempts.
        if (isPlainOffer && this.#isSandboxChosen) return { allowed: true, sandbox: true };
        this.close();
        const shown = {
          ...request,
          effect: asInSource(effect, copy),
          asker: { agent, task: this.task, isAttempt: true },
        };
        const answer = await approve(shown, signal).finally(() => this.#open());
        this.#isSandboxChosen ||= answer.sandbox === true;
        return answer;
      });
  }

  follow(attempt: Attempt): void {
    const { prompter, language, screen } = this.session;
    const trace = new Trace();
    attempt.conversation.events.listen((event) => {
      const done = trace.apply(event).filter(({ kind }) => kind !== "turn");
      if (!screen) for (const row of done) prompter.say(`[${attempt.number}] ${rowLine(row, language)}`, "progress");
      const warning = warningIn(event);
      if (warning) prompter.say(`[${attempt.number}] ${warning[language]}`, "progress");
      const call = trace.allOpen.findLast(({ kind }) => kind === "call");
      const { name = texts.thinking[language], target = "" } = call ? summarize(call, language, event.at) : {};
      this.show(attempt.number, joined([attempt.model, `${name} ${target}`]));
      trace.forget();
    });
  }

  showEnd(attempt: Attempt): void {
    this.show(attempt.number, joined([attempt.model, describeVerdict(attempt, this.session.language)]));
  }

  show(number: number, line: string): void {
    this.#lines[number - 1] = oneLine(line, MAX_LINE_LENGTH);
    this.#progress?.update(this.#draw());
  }

  close(): void {
    this.#progress?.end();
    this.#progress = undefined;
  }

  #open(): void {
    const { prompter, conversation, screen } = this.session;
    if (screen) this.#progress = prompter.progress(this.#draw(), () => conversation.interrupt());
  }

  #draw(): Card {
    const { language } = this.session;
    return {
      question: texts.running(this.#lines.length)[language],
      subject: oneLine(this.task, MAX_LINE_LENGTH),
      findings: this.#lines.map((text, i) => ({ kind: "note", label: String(i + 1), text })),
      choices: [{ key: "Esc", label: texts.stopAll[language] }],
      preferred: "",
      risky: false,
      verdicts: [],
      later: [],
      notes: [],
      hints: [],
    };
  }
}
