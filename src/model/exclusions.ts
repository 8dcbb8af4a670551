import type { Notice } from "../core/events/notice.ts";
import type { Failure } from "../core/events/reply.ts";
import type { Message, Prompt } from "../core/model.ts";

/** One image of a message or, with no `image`, the signed reasoning of a reply. */
interface ExcludablePart {
  message: Message;
  image?: number;
  /** The model has seen this image in an earlier request. */
  wasSeen?: true;
}

const LEFT_OUT = "\n\n(An image is left out here, because the endpoint refused it. Tell the user if you need it.)";
const MADE_ROOM =
  "\n\n(An image that you have seen is left out here, to make room for newer ones. Read it again if you need it.)";
const STALE_REASONING =
  /Invalid .?signature.? in .?thinking|encrypted.content.*(verified|decrypted)|thinking.{0,40}cannot be modified|signature.{0,20}(required|invalid)/i;
const ABOUT_IMAGES = /image|multimodal|vision|mmproj|图片|图像/i;
const NO_IMAGES_AT_ALL = /image input|not a multimodal|unknown variant|mmproj/i;
const TOO_MANY_IMAGES = /many.image|too (many|much)|at most \d|up to \d|(number|count) of image|数量|最多/i;
const MAX_SINGLE_TRIES = 3;
const MAX_HALVINGS = 5;

const includes = (parts: ExcludablePart[], { message, image }: ExcludablePart): boolean =>
  parts.some((part) => part.message === message && part.image === image);

const isImage = ({ image }: ExcludablePart): boolean => image !== undefined;

function imagesIn({ messages }: Prompt): ExcludablePart[] {
  return messages.flatMap((message) =>
    message.role === "assistant" ? [] : (message.images ?? []).map((_, image) => ({ message, image })),
  );
}

/**
 * Tracks the parts of a conversation that an endpoint refuses, which would otherwise make every later request fail. A
 * refusal rarely says which part it means, so the suspected parts are left out one after another, and stay out only if
 * that helps.
 */
export class Exclusions {
  #proven: ExcludablePart[] = [];
  #accepted: ExcludablePart[] = [];
  /**
   * The sets of suspected images or reasoning that remain to be tried. The first set is the one that is currently left
   * out.
   */
  #trial?: { suspects: ExcludablePart[][]; failure: Failure };

  apply(prompt: Prompt): Prompt {
    const out = [...this.#proven, ...(this.#trial?.suspects[0] ?? [])];
    if (out.length === 0) return prompt;
    const messages = prompt.messages.map((message): Message => {
      if (!out.some((part) => part.message === message)) return message;
      if (message.role === "assistant") return { ...message, echo: undefined };
      const images = message.images?.filter((_, image) => !includes(out, { message, image }));
      const wasRefused = out.some((part) => part.message === message && !part.wasSeen);
      return { ...message, images, text: message.text + (wasRefused ? LEFT_OUT : MADE_ROOM) };
    });
    return { ...prompt, messages };
  }

  /**
   * Leaves out the next set of suspected parts, and describes it. `persists` means that the failure remained after a
   * retry.
   */
  tryWithout(prompt: Prompt, failure: Failure, persists: boolean): string | undefined {
    const { kind, status, message } = failure;
    const aboutImages = ABOUT_IMAGES.test(message) && (kind === "server" || kind === "model" || kind === "noTools");
    const aboutContent = kind === "refused" || kind === "moderation" || status === 413 || (status === 500 && persists);
    if (!aboutImages && !aboutContent) return undefined;
    const suspects = this.#nextSuspects(prompt, failure);
    const [next] = suspects;
    this.#trial = next && { suspects, failure: this.#trial?.failure ?? failure };
    if (!next) return undefined;
    return next.some(isImage) ? `without ${next.filter(isImage).length} of the images` : "without earlier reasoning";
  }

  giveUp(): void {
    this.#trial = undefined;
  }

  /** Call this after a request succeeds. Returns a notice for the user, if images were left out. */
  confirm(prompt: Prompt): Notice | undefined {
    const trial = this.#trial;
    const blamed = trial?.suspects[0] ?? [];
    this.#trial = undefined;
    this.#proven.push(...blamed);
    this.#accepted = imagesIn(prompt);
    const images = blamed.filter(isImage);
    if (!trial || images.length === 0) return undefined;
    const count = images.filter(({ wasSeen }) => !wasSeen).length;
    if (count > 0) return { about: "imagesRefused", count, failure: trial.failure };
    return { about: "oldImagesDropped", count: images.length, failure: trial.failure };
  }

  #nextSuspects(prompt: Prompt, failure: Failure): ExcludablePart[][] {
    if (!this.#trial) return this.#suspectsIn(prompt, failure);
    const { suspects } = this.#trial;
    // Removing an earlier image invalidates the signatures of later reasoning, so that reasoning must be removed too.
    const brokeSignatures = STALE_REASONING.test(failure.raw ?? "") && suspects[0]?.every(isImage);
    const [signed] = brokeSignatures ? this.#suspectsIn(prompt, failure) : [];
    return signed ? suspects.map((parts) => [...parts, ...signed]) : suspects.slice(1);
  }

  #suspectsIn(prompt: Prompt, { raw = "", message: words, status }: Failure): ExcludablePart[][] {
    const isIn = (part: ExcludablePart): boolean => !includes(this.#proven, part);
    const signed = prompt.messages.flatMap((message) =>
      message.role === "assistant" && message.echo ? { message } : [],
    );
    if (STALE_REASONING.test(raw)) return [signed.filter(isIn)].filter((parts) => parts.length > 0);
    const all = imagesIn(prompt).filter(isIn);
    const untried = all.filter((part) => !includes(this.#accepted, part));
    const oneByOne = untried.length > 1 && !NO_IMAGES_AT_ALL.test(words);
    const singles = oneByOne ? untried.slice(-MAX_SINGLE_TRIES).map((part) => [part]) : [];
    const everything = all.length > untried.length && ABOUT_IMAGES.test(words) ? all : [];
    // A limit on the number or size of images looks the same as one bad new image, so the oldest images are removed
    // first.
    const namesLimit = status === 413 || TOO_MANY_IMAGES.test(words);
    const mayBeLimit = namesLimit || (untried.length > 0 && !NO_IMAGES_AT_ALL.test(words));
    const seen = mayBeLimit ? all.filter((part) => includes(this.#accepted, part)) : [];
    const old = seen.map((part): ExcludablePart => ({ ...part, wasSeen: true }));
    const oldest = [old.slice(0, Math.floor(old.length / 2)), old];
    const fewerNew = namesLimit ? listOlderShares(untried).map((parts) => [...old, ...parts]) : [];
    return [...oldest, ...fewerNew, ...singles.reverse(), untried, everything].filter((parts) => parts.length > 0);
  }
}

/**
 * Lists growing sets of old images to drop: all but the newest half, all but the newest quarter, and so on. Dropping
 * many at once breaks the cache less often.
 */
function listOlderShares(parts: ExcludablePart[]): ExcludablePart[][] {
  const shares: ExcludablePart[][] = [];
  for (let kept = Math.floor(parts.length / 2); kept > 0; kept = Math.floor(kept / 2))
    shares.push(parts.slice(0, -kept));
  return shares.slice(0, MAX_HALVINGS);
}
