import { type AgentContext, type ElicitationPropertySchema, methods } from "@agentclientprotocol/sdk";
import type { ApprovalRequest } from "../../core/approval.ts";
import { untilAborted } from "../../core/tool.ts";
import type { CardReply, Choice, MultipleChoice, Question, TextQuestion } from "../../session/commands/prompter.ts";
import { TextPrompter } from "../../session/commands/text-prompter.ts";
import { joined } from "../../util/format.ts";
import type { Language } from "../../util/phrase.ts";
import { isObject } from "../../util/text.ts";
import type { Card } from "../../views/card.ts";
import { questionFor } from "./question.ts";

export interface Editor {
  client: AgentContext;
  language: Language;
  showsNotices: boolean;
  showsForms: boolean;
}

/** What the prompter needs of its session. */
interface Host {
  sessionId(): string;
  folders(): string[];
  /** The id under which the editor knows a tool call. */
  callIdOf(request: ApprovalRequest): string;
  /** Aborts when the editor cancels the prompt. */
  signal(): AbortSignal;
  write(text: string): void;
}

/**
 * Asks through the protocol's forms, if the editor has them.
 * A permission request cannot replace a form, because some editors answer those automatically.
 */
export class EditorPrompter extends TextPrompter {
  override readonly canAsk: boolean;

  constructor(
    private readonly editor: Editor,
    private readonly host: Host,
  ) {
    super(editor.language, host.write);
    this.canAsk = editor.showsForms;
  }

  override async pick<Value>(question: Question<Value>, signal?: AbortSignal): Promise<Value | undefined> {
    if (!this.canAsk) return super.pick(question);
    const { choices, selected = -1, other } = question;
    if (choices.length === 0 && other) {
      const typed = await this.ask({ title: messageOf(question) }, signal);
      return typed ? other(typed).value : undefined;
    }
    const field = { type: "string", oneOf: optionsFor(choices), ...(selected >= 0 && { default: String(selected) }) };
    const answer = await this.#showForm(question, field, signal);
    return choices.find((_, index) => String(index) === answer)?.value;
  }

  override async pickMany<Value>(question: MultipleChoice<Value>, signal?: AbortSignal): Promise<Value[] | undefined> {
    if (!this.canAsk) return super.pickMany(question);
    const { choices, ticked = [] } = question;
    const preset = choices.flatMap(({ value }, index) => (ticked.includes(value) ? String(index) : []));
    const field = { type: "array", items: { anyOf: optionsFor(choices) }, default: preset };
    const answer = await this.#showForm(question, field, signal);
    if (!Array.isArray(answer)) return undefined;
    return choices.filter((_, index) => answer.includes(String(index))).map(({ value }) => value);
  }

  /** The protocol forbids asking for a secret in a form. */
  override async ask(question: TextQuestion, signal?: AbortSignal): Promise<string | undefined> {
    if (!this.canAsk || question.hidden) return super.ask(question);
    const answer = await this.#showForm(question, { type: "string", default: question.initial }, signal);
    return typeof answer === "string" ? answer.trim() : undefined;
  }

  override async card(card: Card, request: ApprovalRequest, cancellationSignal: AbortSignal): Promise<CardReply> {
    const { host } = this;
    const { choiceOf, ...question } = questionFor(request, card, host.callIdOf(request), host.folders(), this.language);
    const { outcome } = await this.editor.client.request(
      methods.client.session.requestPermission,
      { sessionId: host.sessionId(), ...question },
      { cancellationSignal },
    );
    return choiceOf(outcome.outcome === "selected" ? outcome.optionId : "") ?? { answer: { allowed: false } };
  }

  /** Shows a form with one field, and returns its value. */
  async #showForm(
    question: { title: string; text?: string },
    field: ElicitationPropertySchema,
    signal?: AbortSignal,
  ): Promise<unknown> {
    const cancellationSignal = AbortSignal.any([this.host.signal(), ...(signal ? [signal] : [])]);
    const request = this.editor.client.request(
      methods.client.elicitation.create,
      {
        mode: "form",
        sessionId: this.host.sessionId(),
        message: messageOf(question),
        requestedSchema: {
          properties: { answer: { ...field, title: question.title } },
          required: ["answer"],
          type: "object",
        },
      },
      { cancellationSignal },
    );
    try {
      const response = await untilAborted(request, cancellationSignal);
      return response.action === "accept" && isObject(response.content) ? response.content.answer : undefined;
    } catch (error) {
      if (cancellationSignal.aborted) return undefined;
      throw error;
    }
  }
}

const messageOf = ({ title, text }: { title: string; text?: string }): string => (text ? `${title}\n\n${text}` : title);

const optionsFor = (choices: Choice<unknown>[]): { const: string; title: string }[] =>
  choices.map(({ label, note, key }, index) => ({
    const: String(index),
    title: joined([label, note !== key && note]),
  }));
