import { DEFAULT_KEYS, formatKey, type KeyBindings, normalizeKey } from "../../../settings/keys.ts";
import type { Key } from "./keys.ts";

/** The user's `[keys]`. A bound key is turned into the action's default key, which is all that the screen knows. */
export class Keymap {
  readonly #defaults = new Map<string, string>();
  readonly #labels = new Map<string, string>();

  constructor(bindings: KeyBindings = {}) {
    for (const [action, usual] of Object.entries(DEFAULT_KEYS)) {
      const written = bindings[action as keyof KeyBindings];
      if (written === undefined) continue;
      this.#defaults.set(normalizeKey(written), usual);
      this.#labels.set(formatKey(usual), formatKey(normalizeKey(written)));
    }
  }

  translate(key: Key): Key {
    return { ...key, name: this.#defaults.get(key.name) ?? key.name };
  }

  /** Names the user's own keys in a hint. */
  relabel(hint: string): string {
    return hint.replace(/\b[A-Z]\w+(\+(\w+|\S))?/g, (label) => this.#labels.get(label) ?? label);
  }
}
