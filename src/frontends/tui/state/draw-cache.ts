import { highlighter } from "../text/highlight.ts";

/** Keeps a drawing until something that it depends on changes, or until the syntax colours have loaded. */
export class DrawCache<Drawing> {
  #last?: { inputs: unknown[]; drawing: Drawing };

  get(dependencies: unknown[], draw: () => Drawing): Drawing {
    const inputs = [...dependencies, highlighter.lowlight];
    if (!this.#last?.inputs.every((input, i) => input === inputs[i])) this.#last = { inputs, drawing: draw() };
    return this.#last.drawing;
  }
}
