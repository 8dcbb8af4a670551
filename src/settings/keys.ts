import { type Phrase, t } from "../util/phrase.ts";

/** The actions that `[keys]` can bind, each with the key that has it by default. */
export const DEFAULT_KEYS = {
  send: "enter",
  newline: "ctrl+j",
  interrupt: "escape",
  next_mode: "shift+tab",
  next_conversation: "ctrl+s",
  trace: "ctrl+t",
  unfold: "ctrl+o",
  select_text: "ctrl+x",
  search_history: "ctrl+r",
  editor: "ctrl+g",
  paste_image: "ctrl+v",
  background: "ctrl+b",
  take_over: "ctrl+]",
  scroll_up: "pageup",
  scroll_down: "pagedown",
  widen_trace: "alt+,",
  narrow_trace: "alt+.",
  suspend: "ctrl+z",
} as const;

type KeyAction = keyof typeof DEFAULT_KEYS;
export type KeyBindings = Partial<Record<KeyAction, string>>;

const NAMED = "enter|escape|tab|backspace|delete|up|down|left|right|home|end|pageup|pagedown";
const BINDABLE = new RegExp(`^((ctrl\\+)?(alt\\+)?(shift\\+)?(${NAMED})|(ctrl\\+(alt\\+)?|alt\\+)[!-~])$`);
/**
 * Keys that cannot be bound. Ctrl+C must always stop Reins, and most terminals send the others as Tab, Enter and Esc.
 */
const RESERVED = ["ctrl+c", "ctrl+i", "ctrl+m", "ctrl+["];
const SPELLINGS = new Map(
  Object.entries({ control: "ctrl", option: "alt", meta: "alt", esc: "escape", return: "enter" }),
);

/** Turns a key as people write it, such as `Shift + Ctrl + Up`, into the name that the screen uses. */
export function normalizeKey(written: string): string {
  const parts = written
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s/g, "")
    .split(/[+-](?=.)/);
  const words = parts.map((part) => SPELLINGS.get(part) ?? part);
  const order = ["ctrl", "alt", "shift"];
  const modifiers = words.slice(0, -1).sort((a, b) => order.indexOf(a) - order.indexOf(b));
  return [...modifiers, words.at(-1)].join("+");
}

export const formatKey = (name: string): string =>
  name.replace("escape", "esc").replace(/(?<=^|\+|page)[a-z]/g, (letter) => letter.toUpperCase());

/** The first binding that cannot work, and why. */
export function findBadBinding(bindings: KeyBindings = {}): { action: string; why: Phrase } | undefined {
  const taken = new Map<string, string>();
  for (const [action, written] of Object.entries(bindings)) {
    if (!Object.hasOwn(DEFAULT_KEYS, action)) continue;
    const key = normalizeKey(written);
    const other = taken.get(key);
    if (!BINDABLE.test(key)) return { action, why: texts.notAKey(written) };
    if (RESERVED.includes(key)) return { action, why: texts.reserved(written) };
    if (other) return { action, why: texts.taken(written, other) };
    taken.set(key, action);
  }
  const losesSend = taken.has("enter") && bindings.send === undefined;
  return losesSend ? { action: taken.get("enter") ?? "", why: texts.needsSend } : undefined;
}

const texts = {
  notAKey: (key: string) =>
    t(
      `"${key}" is not a key that can be bound. Write one like "ctrl+e", "alt+k" or "shift+up"`,
      `“${key}”不是可绑定的按键。请写成 "ctrl+e"、"alt+k" 或 "shift+up" 这样的形式`,
    ),
  reserved: (key: string) => t(`"${key}" is reserved`, `“${key}”是保留按键`),
  taken: (key: string, action: string) => t(`"${key}" is already bound to ${action}`, `“${key}”已绑定到 ${action}`),
  needsSend: t("Enter would no longer send, so set keys.send too", "Enter 将无法发送消息，请同时设置 keys.send"),
};
