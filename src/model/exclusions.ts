import type { Failure, Notice } from "../core/events.ts";
import type { Message, Prompt } from "../core/model.ts";

/** One image of a message or, with no `image`, the signed reasoning of a reply. */
interface Part {
  message: Message;
  image?: number;
}

const LEFT_OUT = "\n\n(An image is left out here, because the endpoint refused it. Tell the user if you need it.)";
const STALE_REASONING =
  /Invalid .?signature.? in .?thinking|encrypted.content.*(verified|decrypted)|thinking.{0,40}cannot be modified|signature.{0,20}(required|invalid)/i;
const ABOUT_IMAGES = /image|multimodal|vision|mmproj|图片|图像/i;
const NO_IMAGES_AT_ALL = /image input|not a multimodal|unknown variant|mmproj/i;
const MOST_SINGLE_TRIES = 3;

const includes = (parts: Part[], { message, image }: Part): boolean =>
  parts.some((part) => part.message === message && part.image === image);

function imagesIn({ messages }: Prompt): Part[] {
  return messages.flatMap((message) =>
    message.role === "assistant" ? [] : (message.images ?? []).map((_, image) => ({ message, image })),
  );
}

/**
 * The parts of a conversation that one endpoint will not take. Left in, each would fail every later request.
 * A refusal seldom says which part it means, so suspects are left out in turn, and stay out only if that helps.
 */
export class Exclusions {
  #proven: Part[] = [];
  #accepted: Part[] = [];
  /** The sets of suspects that are left to try, starting with the one that is out now. */
  #trial?: { suspects: Part[][]; failure: Failure };

  apply(prompt: Prompt): Prompt {
    const out = [...this.#proven, ...(this.#trial?.suspects[0] ?? [])];
    if (out.length === 0) return prompt;
    const messages = prompt.messages.map((message): Message => {
      if (!out.some((part) => part.message === message)) return message;
      if (message.role === "assistant") return { ...message, echo: undefined };
      const images = message.images?.filter((_, image) => !includes(out, { message, image }));
      return { ...message, images, text: message.text + LEFT_OUT };
    });
    return { ...prompt, messages };
  }

  /** Leaves out the next suspects, and says what they are. `persists` says that waiting has not helped. */
  tryWithout(prompt: Prompt, failure: Failure, persists: boolean): string | undefined {
    const { kind, status, message } = failure;
    const aboutImages = ABOUT_IMAGES.test(message) && (kind === "server" || kind === "model" || kind === "noTools");
    const aboutContent = kind === "refused" || kind === "moderation" || status === 413 || (status === 500 && persists);
    if (!aboutImages && !aboutContent) return undefined;
    const suspects = this.#trial?.suspects.slice(1) ?? this.#suspectsIn(prompt, failure);
    const [next] = suspects;
    this.#trial = next && { suspects, failure: this.#trial?.failure ?? failure };
    if (!next) return undefined;
    return next[0]?.image === undefined ? "without earlier reasoning" : `without ${next.length} of the images`;
  }

  giveUp(): void {
    this.#trial = undefined;
  }

  /** After a request has succeeded. Returns what the user must be told. */
  confirm(prompt: Prompt): Notice | undefined {
    const trial = this.#trial;
    const blamed = trial?.suspects[0] ?? [];
    this.#trial = undefined;
    this.#proven.push(...blamed);
    this.#accepted = imagesIn(prompt);
    const count = blamed.filter(({ image }) => image !== undefined).length;
    return trial && count > 0 ? { about: "imagesRefused", count, failure: trial.failure } : undefined;
  }

  #suspectsIn(prompt: Prompt, { raw = "", message: words }: Failure): Part[][] {
    const isIn = (part: Part): boolean => !includes(this.#proven, part);
    const signed = prompt.messages.flatMap((message) =>
      message.role === "assistant" && message.echo ? { message } : [],
    );
    if (STALE_REASONING.test(raw)) return [signed.filter(isIn)].filter((parts) => parts.length > 0);
    const all = imagesIn(prompt).filter(isIn);
    const untried = all.filter((part) => !includes(this.#accepted, part));
    const oneByOne = untried.length > 1 && !NO_IMAGES_AT_ALL.test(words);
    const singles = oneByOne ? untried.slice(-MOST_SINGLE_TRIES).map((part) => [part]) : [];
    const everything = all.length > untried.length && ABOUT_IMAGES.test(words) ? all : [];
    return [...singles.reverse(), untried, everything].filter((parts) => parts.length > 0);
  }
}
