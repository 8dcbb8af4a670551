import { randomBytes } from "node:crypto";
import type OpenAI from "openai";
import type { Call } from "../../core/events/reply.ts";
import type { Extended, Received } from "../sdk-types.ts";
import { repairArguments } from "./repair.ts";

/**
 * A streamed fragment of a tool call. Gateways may send nulls, numbers as ids, and arguments as an object. Gemini adds
 * `extra_content`.
 */
export type CallDelta = Extended<
  Received<OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall>,
  {
    index?: number | null;
    id?: string | number | null;
    function?: { name?: string | null; arguments?: unknown } | null;
    extra_content?: unknown;
  }
>;

interface Draft {
  index?: number;
  id: string;
  name: string;
  fragments: string[];
  size: number;
  extra?: unknown;
}

/**
 * Builds calls from streamed deltas. The index is an opaque key that may be missing, negative or the same for every
 * call; ids and names may be missing, repeated, blank, fresh on every delta, or cut into pieces.
 */
export class CallAccumulator {
  readonly drafts: Draft[] = [];

  /** `toolNames` is used to tell a complete name from a fragment of one. */
  constructor(private readonly toolNames: readonly string[]) {}

  add(delta: CallDelta): void {
    const index = delta.index ?? undefined;
    const id = String(delta.id ?? "").trim();
    const name = (delta.function?.name ?? "").trim();
    const given = delta.function?.arguments ?? "";
    const fragment = typeof given === "string" ? given : JSON.stringify(given);

    let draft = this.#candidate(index, id, name);
    if (!draft || (name && this.#startsAnother(draft, id, name, fragment))) {
      draft = { index, id: "", name: "", fragments: [], size: 0 };
      this.drafts.push(draft);
    }
    // Fragments of an id or a name arrive before the arguments. Later differences are ignored.
    const inHead = draft.size === 0;
    const idPiece = inHead && given === "" && (name !== "" || delta.function?.arguments === undefined || !draft.name);
    if (!draft.id || (idPiece && id !== draft.id)) draft.id += id;
    if (!draft.name || (inHead && (name !== draft.name || this.#extendsName(draft, name)))) draft.name += name;
    if (fragment) draft.fragments.push(fragment);
    draft.size += fragment.length;
    draft.extra ??= delta.extra_content ?? undefined;
  }

  /** `cutOff` says that the endpoint stopped the reply at its output limit. */
  finish(cutOff: boolean): Call[] {
    const ids = new Set<string>();
    const drafts = this.drafts.filter(({ name, size }) => name || size);
    return drafts.map((draft) => {
      const id = draft.id && !ids.has(draft.id) ? draft.id : randomBytes(5).toString("hex").slice(1);
      ids.add(id);
      const repaired = repairArguments(draft.fragments, cutOff && draft === drafts.at(-1));
      return { id, name: draft.name, ...repaired, ...(draft.extra !== undefined && { extra: draft.extra }) };
    });
  }

  #candidate(index: number | undefined, id: string, name: string): Draft | undefined {
    const peers = index === undefined ? this.drafts : this.drafts.filter((draft) => draft.index === index);
    const known = id ? peers.findLast((draft) => draft.id === id) : undefined;
    // With no index to go by, a new id with a whole name is a new call, even while another is still open.
    if (!known && index === undefined && id && this.toolNames.includes(name)) return undefined;
    return known ?? peers.at(-1);
  }

  #startsAnother(draft: Draft, id: string, name: string, fragment: string): boolean {
    const otherId = id !== "" && draft.id !== "" && id !== draft.id;
    const otherName = draft.name !== "" && name !== draft.name;
    const isTool = (text: string): boolean => this.toolNames.includes(text);
    if (draft.size === 0) {
      if (!draft.name || this.#extendsName(draft, name)) return false;
      return otherId || (otherName && (isTool(draft.name) || isTool(name)));
    }
    // A different tool name starts a new call, even if the current call's arguments are broken.
    if (otherName && isTool(name)) return true;
    if (!isWhole(draft.fragments)) return false;
    const opensAnew = !id && !draft.id && (fragment === "" || fragment.trimStart().startsWith("{"));
    const contradicts = isWhole([fragment]) && !isWhole([...draft.fragments, fragment]);
    return otherId || otherName || opensAnew || contradicts;
  }

  #extendsName(draft: Draft, piece: string): boolean {
    return this.toolNames.some((name) => name.startsWith(draft.name + piece));
  }
}

/**
 * Whether the fragments form complete JSON. The last character is checked first, to avoid parsing again for every
 * delta.
 */
function isWhole(fragments: string[]): boolean {
  if (!/[}"]\s*$/.test(fragments.findLast((fragment) => fragment.trim()) ?? "")) return false;
  return !repairArguments(fragments, false).flaw;
}
