import type { Reply } from "../core/events/reply.ts";
import { countMessageTokens } from "../core/messages.ts";
import { type Message, type Prompt, toolsAsJson } from "../core/model.ts";
import { estimateTokens } from "../util/text.ts";
import { MIN_WINDOW } from "./errors.ts";

/**
 * A reported token count below this fraction of the estimate is implausible, because no real tokenizer produces so few
 * tokens.
 */
const IMPLAUSIBLE_TOKEN_RATIO = 0.25;
/** Growth below this fraction of the prompt could be hidden by tokens that a gateway adds or removes. */
const MIN_SIGNIFICANT_GROWTH = 0.1;
/** A prompt that was cut to fit ends within a few tokens of the window. */
const CUT_MARGIN = 8;
/**
 * If the reported token count grew at least this fast relative to the prompt, it comes from an efficient tokenizer, and
 * not from truncation.
 */
const SAME_PACE = 0.95;

const sum = (figures: number[]): number => figures.reduce((total, figure) => total + figure, 0);
const setupOf = ({ system, tools }: Prompt): string => system + toolsAsJson(tools);

export const tokensInPrompt = (prompt: Prompt): number =>
  estimateTokens(setupOf(prompt)) + sum(prompt.messages.map(countMessageTokens));

/** What an image costs differs a hundredfold between models, so images are no evidence that a count is too low. */
const withoutImages = (prompt: Prompt): Prompt => ({
  ...prompt,
  messages: prompt.messages.map((message) => (message.role === "assistant" ? message : { ...message, images: [] })),
});

/**
 * Returns a lower bound for a text's token count: one token per word, or per four Chinese characters. Spaces and
 * punctuation count as zero, because tokenizers compress them.
 */
function fewestTokens(text: string): number {
  return Math.min(text.match(/[a-z\d]+|[\p{L}\p{N}]{1,4}/giu)?.length ?? 0, estimateTokens(text));
}

/** Returns a message's text without its reasoning, because many servers never show it to the model again. */
function textOf(message: Message): string {
  const calls = message.role === "assistant" ? message.calls.map((call) => call.arguments) : [];
  return [message.text, ...calls].join(" ");
}

/**
 * Some servers silently truncate a prompt that does not fit. Only the usage reveals it: the token count stops growing
 * while the prompt grows. Returns the context window that this implies. `origin` is the model that wrote `reply`.
 */
export function windowIfTruncated(sent: Prompt, reply: Reply, origin: string, stated?: number): number | undefined {
  const { input = 0, cached = 0 } = reply.usage;
  // A count below any real window has another cause, such as unreported caching.
  if (input < MIN_WINDOW) return undefined;
  const roundWindow = 2 ** Math.ceil(Math.log2(input));
  const fills = (window = Infinity): boolean => input <= window && input >= window - CUT_MARGIN;
  if (fills(stated)) return stated;
  const prompt = withoutImages(sent);
  const { messages, measuredFrom = messages.length } = prompt;
  const counts = messages.map((message, i) =>
    i >= measuredFrom && message.role === "assistant" && message.origin === origin ? (message.usage.input ?? 0) : 0,
  );
  const peak = counts.reduce((most, count) => Math.max(most, count), 0);
  const since = counts.indexOf(peak);
  const keepsPace = (): boolean =>
    peak > 0 &&
    input / tokensInPrompt(prompt) >
      (SAME_PACE * peak) / tokensInPrompt({ ...prompt, messages: messages.slice(0, since) });

  // A token count that equals a power of two suggests truncation, so less other evidence is needed in that case.
  const excess = input === roundWindow ? 1 : 2;
  if (fills(roundWindow) && !cached && tokensInPrompt(prompt) > input * excess && !(excess > 1 && keepsPace()))
    return roundWindow;

  // If most of the earlier prompt was read from the server's cache, the server has not truncated it.
  if (peak === 0 || cached > peak * 0.8) return undefined;
  // If the reported token count has never changed, the server is not really counting.
  if (counts.every((count) => count === 0 || count === input)) return undefined;
  const added = messages.slice(since);
  const growth = input - peak + forgettableReasoning(messages, since);
  if (growth >= sum(added.map(countMessageTokens)) * IMPLAUSIBLE_TOKEN_RATIO) return undefined;
  const least = fewestTokens(added.map(textOf).join(" "));
  const due = stated && stated >= peak && stated < peak + least * 2 ? stated : undefined;
  if (growth >= least * IMPLAUSIBLE_TOKEN_RATIO || (!due && least < peak * MIN_SIGNIFICANT_GROWTH)) return undefined;
  return due ?? Math.max(peak, input);
}

/**
 * Returns how many tokens in the usage at `index` are reasoning, which a server may drop after the user's next message.
 */
function forgettableReasoning(messages: Message[], index: number): number {
  if (!messages.slice(index).some(({ role }) => role === "user")) return 0;
  const earlier = messages.slice(0, index);
  const turn = earlier.slice(earlier.findLastIndex(({ role }) => role === "user") + 1);
  const thoughts = turn.filter((message) => message.role === "assistant").filter((said) => said.reasoning || said.echo);
  return sum(thoughts.map(({ usage, reasoning = "" }) => Math.max(usage.output ?? 0, estimateTokens(reasoning))));
}

/**
 * Whether the server seems to drop the tool definitions: the reported token count matches the prompt only without them.
 */
export function seemsToIgnoreTools(prompt: Prompt, { calls, usage: { input = 0 } }: Reply): boolean {
  if (calls.length > 0 || prompt.messages.some(({ role }) => role === "tool")) return false;
  const without = tokensInPrompt({ ...prompt, tools: [] });
  return input > without * 0.8 && input < without * 1.25 && input < tokensInPrompt(prompt) * 0.4;
}
