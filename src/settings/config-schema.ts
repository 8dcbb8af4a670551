import { distance } from "fastest-levenshtein";
import * as z from "zod/mini";
import en from "zod/v4/locales/en.js";
import zh from "zod/v4/locales/zh-CN.js";
import { HOOK_EVENTS } from "../core/events/result.ts";
import { APIS } from "../model/endpoint.ts";
import { parseToml, TomlError } from "../system/files/toml.ts";
import { compose, type Phrase, UserError } from "../util/phrase.ts";
import { isObject } from "../util/text.ts";
import { DEFAULT_KEYS, findBadBinding } from "./keys.ts";
import { texts } from "./texts.ts";

const table = <Shape extends z.core.$ZodLooseShape>(shape: Shape) => z.partial(z.strictObject(shape));
const text = z.string().check(z.minLength(1));
const whole = (least: number, most = 1e9) => z.int().check(z.gte(least), z.lte(most));
const price = z.number().check(z.gte(0));
const headerName = z.string().check(z.regex(/^[\w-]+$/));

const tuning = {
  api: z.enum(APIS),
  tools: z.boolean(),
  small: z.boolean(),
  idle_timeout_s: z.number().check(z.gt(0), z.lte(86_400)),
  max_retries: whole(0, 100),
  reasoning_effort: text,
  temperature: z.number().check(z.gte(0), z.lte(2)),
  max_output_tokens: whole(1),
  accept_unfinished: z.boolean(),
  headers: z.record(headerName, z.string().check(z.regex(/^[ -~]*$/))),
  body: z.record(z.string(), z.unknown()),
};

const SCHEMA = table({
  model: table({ ...tuning, fallback: z.array(text) }),
  endpoints: z.record(z.string(), z.extend(table({ api_key_env: text, model: text, ...tuning }), { base_url: text })),
  prices: z.record(z.string(), z.extend(table({ cached: price, currency: text }), { input: price, output: price })),
  permissions: table({
    mode: z.enum(["plan", "review", "ask", "auto"]),
    allow: z.array(text),
    deny: z.array(text),
    secret: z.array(text),
    protect: z.array(text),
    only: z.array(text),
    sandbox_read: z.array(text),
    pass_env: z.array(text),
    rehearse: z.boolean(),
  }),
  hooks: z.array(
    z.extend(
      table({ tools: z.array(text), timeout_s: z.number().check(z.gt(0), z.lte(3600)), outside_sandbox: z.boolean() }),
      {
        on: z.enum(HOOK_EVENTS),
        command: text,
      },
    ),
  ),
  checks: table({ commands: z.array(text) }),
  screen: table({
    trace_percent: whole(15, 70),
    ambiguous_width: z.enum(["narrow", "wide"]),
    notify: z.enum(["bell", "desktop", "off"]),
    vim: z.boolean(),
  }),
  keys: table(Object.fromEntries(Object.keys(DEFAULT_KEYS).map((action) => [action, text]))),
  storage: table({ max_size_mb: whole(16) }),
  undo: table({ max_size_mb: whole(16) }),
  context: table({
    max_tokens: whole(1000),
    compact_threshold: z.number().check(z.gt(0), z.lte(1)),
    keep_recent_messages: whole(0),
    system: table({ role_file: text, tools_file: text }),
    compact: table({
      strategy: z.enum(["summarize_then_truncate", "truncate"]),
      summary_model: text,
      preserve_tool_calls: z.boolean(),
    }),
    tool_result: table({
      max_inline_chars: whole(100),
      overflow_action: z.enum(["write_to_home", "write_to_workspace"]),
      workspace_dir: text,
    }),
  }),
});

type Written = z.infer<typeof SCHEMA>;
/** A project's hook runs in `folder`, which is the folder whose settings define it. */
export type HookConfig = NonNullable<Written["hooks"]>[number] & { folder?: string };
export type Config = Omit<Written, "hooks"> & { hooks?: HookConfig[] };
export type Tuning = NonNullable<Config["model"]>;

/** An unknown key is a warning; a wrong value is an error that names the file and the key. */
export function parseConfig(source: string, path: string, warnings: Phrase[]): Config {
  const data = tablesIn(source, path);
  const issuesIn = (locale: typeof en): z.core.$ZodIssue[] =>
    z.safeParse(SCHEMA, data, { error: locale().localeError }).error?.issues ?? [];
  const issues = { en: issuesIn(en), zh: issuesIn(zh) };
  for (const [i, issue] of issues.en.entries()) {
    if (issue.code !== "unrecognized_keys") {
      const why = compose((language) => issues[language][i]?.message ?? "");
      throw new UserError(texts.wrongValue(path, issue.path.join("."), why), 2);
    }
    for (const key of issue.keys) {
      const whole = [...issue.path, key].join(".");
      warnings.push(
        /^(api_?key|base_url)$/i.test(key)
          ? texts.belongsInEnv(path, whole)
          : texts.unknownKey(path, whole, nearestKey(data, issue.path.map(String), key)),
      );
    }
  }
  const bad = findBadBinding((data as Config).keys);
  if (bad) throw new UserError(texts.wrongValue(path, `keys.${bad.action}`, bad.why), 2);
  return data as Config;
}

function tablesIn(source: string, path: string): unknown {
  try {
    return parseToml(source);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.replace(/^Invalid TOML document: |\n.*/gs, "");
    throw new UserError(texts.badToml(path, error.line, cause), 2);
  }
}

/** Lists every valid key for this file. `data` supplies the names of its endpoints and prices. */
function keysOf(schema: z.core.$ZodType, data: unknown): string[][] {
  if (schema instanceof z.ZodMiniOptional) return keysOf(schema.def.innerType, data);
  const given = isObject(data) ? data : {};
  const below = (key: string, inner: z.core.$ZodType): string[][] =>
    keysOf(inner, given[key]).map((rest) => [key, ...rest]);
  if (schema instanceof z.ZodMiniRecord) return Object.keys(given).flatMap((key) => below(key, schema.def.valueType));
  if (schema instanceof z.ZodMiniArray) return keysOf(schema.def.element, undefined);
  if (!(schema instanceof z.ZodMiniObject)) return [];
  return Object.entries(schema.shape).flatMap(([key, inner]) => [[key], ...below(key, inner)]);
}

/** Suggests the intended key for one that is misspelled or is in the wrong table. */
function nearestKey(data: unknown, within: string[], key: string): string | undefined {
  const gap = (path: string[]): number => distance(path.at(-1) ?? "", key.toLowerCase());
  const near = keysOf(SCHEMA, data)
    .filter((path) => gap(path) <= (key.length > 4 ? 2 : 1))
    .sort((a, b) => gap(a) - gap(b));
  return (near.find((path) => String(path.slice(0, -1)) === String(within)) ?? near[0])?.join(".");
}
