import { DEFAULT_KEYS, formatKey, type KeyBindings, normalizeKey } from "../../../settings/keys.ts";
import type { Key } from "./keys.ts";

/**
 * Applies the user's `[keys]` settings. A bound key is translated to the action's default key, so other UI code handles
 * only default keys.
 */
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

  /** Replaces the default key names in a hint with the keys that the user has bound. */
  relabel(hint: string): string {
    return hint.replace(/\b[A-Z]\w+(\+(\w+|\S))?/g, (label) => this.#labels.get(label) ?? label);
  }
}
