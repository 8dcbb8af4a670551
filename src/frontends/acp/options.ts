import { RequestError, type SessionConfigOption, type SessionModeState } from "@agentclientprotocol/sdk";
import { MODES } from "../../core/events/decision.ts";
import type { Conversation } from "../../session/conversation.ts";
import { EFFORTS, listModels } from "../../session/models.ts";
import { storedChoices } from "../../session/storage/stored-conversations.ts";
import { type Connection, withEffort, withModel } from "../../settings/connection.ts";
import { listEndpointNames, parseModelName } from "../../settings/model-name.ts";
import { checkedMode, connectionOf, type Settings } from "../../settings/settings.ts";
import type { Language } from "../../util/phrase.ts";
import { MODE_MEANINGS } from "../../views/texts/consent.ts";
import { texts } from "./texts.ts";

const INVALID_PARAMS = -32602;
const LISTING_MS = 20_000;
const CATEGORIES = { mode: "mode", model: "model", effort: "thought_level" } as const;

export const invalid = (given: string, known: string[], language: Language): RequestError =>
  new RequestError(INVALID_PARAMS, texts.unknown(given, known.join(", "))[language]);

/** What the user can choose in the editor. A model of a named endpoint is `ID@NAME`, as for `/model`. */
export class SessionOptions {
  /** The models of the default endpoint, once it has listed them. */
  #listed: string[] = [];
  /** The name of the chosen endpoint. Absent for the default endpoint. */
  #endpoint?: string;

  constructor(
    private settings: Settings,
    private readonly conversation: Conversation,
    private readonly language: Language,
  ) {}

  get modes(): SessionModeState {
    const availableModes = MODES.map((id) => ({ id, name: id, description: MODE_MEANINGS[id][this.language] }));
    return { currentModeId: this.conversation.mode, availableModes };
  }

  get all(): SessionConfigOption[] {
    const named = Object.entries(this.settings.config.endpoints ?? {}).map(
      ([name, { model = "" }]) => `${model}@${name}`,
    );
    const models = [connectionOf(this.settings).endpoint.model, ...named, ...this.#listed];
    return [this.#select("mode", MODES), this.#select("model", models), this.#select("effort", EFFORTS)];
  }

  /**
   * Fetches the model list. A failure is ignored: not every endpoint lists its models, and a session works without the
   * list.
   */
  async listModels(): Promise<void> {
    this.#listed = await listModels(connectionOf(this.settings), AbortSignal.timeout(LISTING_MS)).catch(() => []);
  }

  set(id: string, value: string): void {
    if (id === "mode") this.conversation.setMode(checkedMode(value));
    else if (id === "model") this.#setModel(value.trim());
    else if (id === "effort") this.#setEffort(value);
    else throw invalid(id, Object.keys(CATEGORIES), this.language);
    this.#save();
  }

  /** Runs work that may change the mode, the model or the effort, such as `/model`. Calls `onChange` if it did. */
  async watch(work: () => Promise<void>, onChange: () => void): Promise<void> {
    const { conversation } = this;
    const { mode, model } = conversation;
    try {
      await work();
    } finally {
      const connection = conversation.model?.connection;
      if (connection?.endpointName !== model?.connection.endpointName) this.#endpoint = connection?.endpointName;
      if (conversation.mode !== mode || connection !== model?.connection) {
        this.#save();
        onChange();
      }
    }
  }

  #save(): void {
    storedChoices(this.settings).saveChoices(this.conversation.id, { ...this.#current, host: this.#host });
  }

  /** Restores the choices of an earlier run. A started conversation never reopens in a less strict mode. */
  restore(): void {
    const { conversation } = this;
    const { mode, model, effort, host } = storedChoices(this.settings).choicesOf(conversation.id);
    const chosen = MODES.find((each) => each === mode);
    if (chosen && (!conversation.session || MODES.indexOf(chosen) < MODES.indexOf(conversation.mode)))
      conversation.setMode(chosen);
    if (!model || !effort || host !== this.#host) return;
    this.#setModel(model);
    this.#setEffort(effort);
  }

  /** Reconnects with new settings, after the user has saved another key or endpoint. */
  reconnect(settings: Settings): void {
    this.conversation.connect(connectionOf(settings));
    this.settings = settings;
    this.#endpoint = undefined;
  }

  get #current(): Record<keyof typeof CATEGORIES, string> {
    const { model, reasoningEffort: effort = "default" } = this.conversation.requireModel().connection.endpoint;
    return { mode: this.conversation.mode, model: this.#endpoint ? `${model}@${this.#endpoint}` : model, effort };
  }

  get #host(): string {
    return new URL(connectionOf(this.settings).endpoint.baseUrl).host;
  }

  /** Accepts any model id, because an endpoint may serve more than it lists. */
  #setModel(value: string): void {
    const { settings, conversation } = this;
    const { id, endpoint } = parseModelName(value, listEndpointNames(settings.config));
    const other = (): Connection => (endpoint ? settings.named(endpoint) : connectionOf(settings));
    const connection = endpoint === this.#endpoint ? conversation.requireModel().connection : other();
    const model = endpoint ? id || other().endpoint.model : id;
    if (!model) throw invalid(value, ["MODEL", "MODEL@ENDPOINT"], this.language);
    conversation.connect(withModel(connection, model));
    this.#endpoint = endpoint;
  }

  #setEffort(value: string): void {
    const { connection } = this.conversation.requireModel();
    this.conversation.connect(withEffort(connection, value));
  }

  #select(id: keyof typeof CATEGORIES, values: readonly string[]): SessionConfigOption {
    const currentValue = this.#current[id];
    const meanings = new Map(id === "mode" ? this.modes.availableModes.map((mode) => [mode.id, mode.description]) : []);
    return {
      type: "select",
      id,
      name: texts.options[id][this.language],
      category: CATEGORIES[id],
      currentValue,
      options: [...new Set([...values, currentValue])].map((value) => ({
        value,
        name: value,
        description: meanings.get(value),
      })),
    };
  }
}
