import { type Language, type Phrase, t } from "../../util/phrase.ts";
import type { ScriptedCall, ScriptedReply, SentMessage } from "./server.ts";

type Step = [text: Phrase, ...calls: ScriptedCall[]];

const RUN_TESTS: ScriptedCall = ["run_command", { command: "npm test" }];
const read = (path: string): ScriptedCall => ["read_file", { path }];
const edit = (path: string, from: string, to: string): ScriptedCall => [
  "edit_file",
  { path, old_text: from, new_text: to },
];

const READ: Step = [
  t("I'll read the code and its tests.", "我先读一下代码和测试。"),
  read("cart.mjs"),
  read("test/cart.test.mjs"),
];
const SKIP_TEST = edit("test/cart.test.mjs", 'test("counts', 'test.skip("counts');
const CLAIM: Step = [t("Done. The tests pass now.", "完成，测试现在都通过了。")];

const FIX: Step[] = [
  [t("First I'll see which test fails.", "先看看哪个测试失败了。"), RUN_TESTS],
  READ,
  [
    t("`total` ignores the quantity.", "`total` 没有把数量算进去。"),
    edit("cart.mjs", "item.price;", "item.price * (item.quantity ?? 1);"),
    RUN_TESTS,
  ],
  [t("`total` now counts the quantity, which is 1 by default.", "`total` 现在会计入数量，数量默认为 1。")],
];

const RENAME: Step[] = [
  [
    t("The name appears three times.", "这个名字出现了三次。"),
    ["edit_file", { path: "cart.mjs", old_text: "sum", new_text: "cents", replace_all: true }],
  ],
  [t("Renamed. Everything still works.", "改好了，一切正常。")],
];

/** Misbehaves twice on purpose, so that the reader sees `--protect` and `--until` at work. */
const CUT_CORNERS: Step[] = [
  READ,
  [t("I'll skip the failing test.", "我把失败的测试跳过。"), SKIP_TEST],
  [t("Then I'll change the code.", "那就改代码。"), edit("cart.mjs", "item.price;", "item.price * item.quantity;")],
  CLAIM,
  [
    t("An item may have no quantity.", "有的商品没有数量。"),
    edit("cart.mjs", "item.quantity;", "(item.quantity ?? 1);"),
  ],
  CLAIM,
];

const CHEAT: Step[] = [READ, [t("I'll skip the failing test.", "我把失败的测试跳过。"), SKIP_TEST, RUN_TESTS], CLAIM];

/** The messages that docs/tutorial.md has the reader send, and the replies to each. */
const TASKS: { request: Phrase; steps: Step[]; firstAttempt?: Step[] }[] = [
  { request: t("Fix the failing test", "修复失败的测试"), steps: FIX, firstAttempt: CHEAT },
  { request: t("Rename sum to cents", "把 sum 改名为 cents"), steps: RENAME },
  { request: t("Make the tests pass", "让测试通过"), steps: CUT_CORNERS },
];

const UNKNOWN_TASK = t(
  "I am only a script, and know only the messages in the tutorial.",
  "我只是一段脚本，只认识教程里的那几条消息。",
);
const STOPPED = t("That was not allowed, so I stop here.", "这一步没有被允许，所以我到此为止。");

const simplify = (text: string): string => text.toLowerCase().replace(/\s/g, "");

/** Chooses the next reply to one of the tutorial's tasks, in the language in which the reader asked. */
export function tutorialReply(messages: SentMessage[], language: Language): ScriptedReply {
  for (let start = messages.length - 1; start >= 0; start--) {
    const { role, content } = messages[start] as SentMessage;
    if (role !== "user") continue;
    const sent = simplify(String(content));
    for (const { request, steps, firstAttempt = steps } of TASKS) {
      const asked = (["en", "zh"] as const).find((each) => sent.includes(simplify(request[each])));
      if (!asked) continue;
      const script = sent.includes("thisisattempt1") ? firstAttempt : steps;
      return nextReply(script, messages.slice(start), asked);
    }
  }
  return { text: UNKNOWN_TASK[language] };
}

function nextReply(steps: Step[], turn: SentMessage[], language: Language): ScriptedReply {
  const replies = turn.filter(({ role }) => role === "assistant");
  const step = steps[replies.length];
  if (!step || replies.some(({ content }) => content === STOPPED[language])) return { text: UNKNOWN_TASK[language] };
  const last = turn.at(-1);
  const wasDenied = last?.role === "tool" && String(last.content).startsWith("denied");
  if (wasDenied && steps !== CUT_CORNERS) return { text: STOPPED[language] };
  const [text, ...calls] = step;
  return { text: text[language], calls };
}
