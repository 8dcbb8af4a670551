import type { ToolSpec } from "../core/events/reply.ts";
import type { EventOf } from "../core/events.ts";
import { toolsAsJson } from "../core/model.ts";
import { foldTools } from "../tools/more-tools.ts";
import type { Agent } from "./agent.ts";
import { dateNote, foldersNote, modeNote, movedNote, ROLE, systemPrompt } from "./prompt.ts";
import type { Note, ShortPrompt, Stages } from "./stages.ts";

/**
 * Tells the model its role, tools, instructions and mode. The system prompt is rewritten only if the role changes.
 * Changes to the instructions or the mode are sent as notes, so that the provider's prompt cache stays valid.
 */
export class Briefing {
  #facts = "";
  #lastTools?: { sources: unknown[]; tools: ToolSpec[] };

  constructor(
    private readonly agent: Agent,
    private readonly features: Stages[],
    private readonly offers: (tool: string) => boolean,
  ) {}

  /** Gathers the facts for a new system prompt, if one is needed. */
  async prepare(): Promise<void> {
    await this.agent.checkout.copy?.view.check();
    const { main } = this.agent.models();
    await main.lookUpSize();
    if (!this.#keepsSystemPrompt()) this.#facts = await this.agent.checkout.facts.read({ namesFiles: main.isSmall });
  }

  /** The system prompt and the tools of the next request. Call `prepare` first. */
  setup(): Pick<EventOf<"setup">, "system" | "tools"> {
    const { history } = this.agent.conversationLog;
    const tools = this.#tools();
    if (this.#keepsSystemPrompt()) return { system: history.system, tools };
    return {
      system: systemPrompt(this.#role(), this.#facts, this.#instructions()),
      tools,
    };
  }

  update(): void {
    const { log, history } = this.agent.conversationLog;
    const kept = this.#keepsSystemPrompt();
    const { system, tools } = this.setup();
    if (!kept || toolsAsJson(tools) !== toolsAsJson(history.tools)) log.append({ type: "setup", system, tools });
    for (const note of this.#news(system, this.#instructions())) log.append({ type: "note", ...note });
  }

  *#news(system: string, instructions: string): Generator<Note> {
    const { checkout, conversationLog, permissions, models, profile } = this.agent;
    const { standing } = conversationLog.history;
    const { shownPath, settings } = checkout;
    const told = (topic: string): string => standing.get(topic) ?? system;
    // The blank line belongs to the comparison, because every text ends with empty instructions.
    if (!told("instructions").endsWith(`\n\n${instructions}`)) {
      const state = instructions ? "are now these:" : "have been removed.";
      yield { topic: "instructions", text: `The project's instructions and skills ${state}\n\n${instructions}` };
    }
    for (const note of conversationLog.log.mask(this.features.flatMap(({ notes }) => notes?.() ?? [])))
      if (!note.topic || note.text !== standing.get(note.topic)) yield note;
    const date = dateNote();
    if (!told("date").includes(date)) yield { topic: "date", text: date };
    const { workspace } = settings;
    const startedIn = conversationLog.session?.workspace ?? workspace;
    const hasMoved = standing.has("workspace") ? told("workspace") !== movedNote(shownPath) : startedIn !== workspace;
    if (hasMoved) yield { topic: "workspace", text: movedNote(shownPath), workspace };
    const folders = [...checkout.folders.added];
    if (foldersNote(folders) !== (standing.get("folders") ?? foldersNote([])))
      yield { topic: "folders", text: foldersNote(folders), folders };
    const mode = modeNote(
      models().main.endpoint.chatOnly ? "chatOnly" : permissions.modeInEffect,
      standing.get("mode"),
    );
    if (mode && !profile?.readOnly) yield { topic: "mode", text: mode };
  }

  /** Secrets are masked. Returns the same array until the tools or the secrets change. */
  #tools(): ToolSpec[] {
    const { toolbox, secrets } = this.agent.project;
    const small = this.#shortPrompt();
    const offered = toolbox.list(small?.tools).filter(({ spec }) => this.offers(spec.name));
    const sources = [secrets.version, ...offered.map(({ spec }) => spec)];
    const last = this.#lastTools;
    if (last?.sources.length === sources.length && last.sources.every((each, i) => each === sources[i]))
      return last.tools;
    const specs = small || this.agent.profile ? offered.map(({ spec }) => spec) : foldTools(offered);
    this.#lastTools = { sources, tools: this.agent.conversationLog.log.mask(specs) };
    return this.#lastTools.tools;
  }

  /** Secrets are masked, so that the text can be compared with the masked text in the log. */
  #instructions(): string {
    return this.agent.conversationLog.log.mask(
      this.features.map(({ instructions }) => instructions?.() ?? "").join(""),
    );
  }

  #role(): string {
    const { conversationLog, checkout, profile } = this.agent;
    const usual = this.#shortPrompt()?.role ?? ROLE;
    return conversationLog.log.mask(profile?.role ?? (checkout.settings.role?.trim() || usual));
  }

  #shortPrompt(): ShortPrompt | undefined {
    return this.features.flatMap(({ shortPrompt }) => shortPrompt?.() ?? [])[0];
  }

  #keepsSystemPrompt(): boolean {
    return this.agent.conversationLog.history.system.startsWith(`${this.#role()}\n`);
  }
}
