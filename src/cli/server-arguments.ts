import { type ParseArgsConfig, parseArgs } from "node:util";

/** Each verb of `reins mcp`, with the number of words that follow it. */
const VERBS = { list: 0, import: 0, add: 2, remove: 1, enable: 1, disable: 1, login: 1, logout: 1 };

const OPTIONS = {
  env: { type: "string", short: "e", multiple: true },
  header: { type: "string", short: "H", multiple: true },
  transport: { type: "string", short: "t" },
  scope: { type: "string", short: "s" },
  project: { type: "boolean" },
  yes: { type: "boolean" },
} as const;

/** A path, a file's name or what usually starts a server. No sentence has one of these after `mcp add NAME`. */
const PROGRAM =
  /[\\/]|\w\.\w|^(node|npx|pnpm|pnpx|yarn|bunx?|deno|python[\d.]*|py|uvx?|pipx|docker|podman|java|dotnet|cargo|ruby|php|cmd|bash|sh)$/;

export interface ServerCommand {
  verb: keyof typeof VERBS;
  name: string;
  /** What `add` is to run or reach. */
  target: string[];
  /** An option that lacks its value is `true`. */
  flags: {
    env?: (string | true)[];
    header?: (string | true)[];
    transport?: string | true;
    project?: boolean;
    scope?: string | true;
    yes?: boolean;
  };
  /** The options that every command takes. */
  general: string[];
}

/** Undefined unless the words have exactly the form of a command: `reins mcp is broken` is a message. */
export function serverCommandIn(
  argv: string[],
  general: NonNullable<ParseArgsConfig["options"]>,
): ServerCommand | undefined {
  if (!argv.includes("mcp")) return undefined;
  const options = { ...general, ...OPTIONS };
  const read = (args: string[]) => parseArgs({ args, options, strict: false, tokens: true });
  const { tokens } = read(argv);
  const positions = tokens.filter(({ kind }) => kind === "positional").map(({ index }) => index);
  const dashes = tokens.find(({ kind }) => kind === "option-terminator")?.index ?? Infinity;
  const words = positions.filter((index) => index < dashes).map((index) => argv[index]);
  const [first, verb = "list", name = ""] = words;
  if (first !== "mcp" || !Object.hasOwn(VERBS, verb)) return undefined;

  // No message could hold an option that Reins lacks.
  const isCommand = tokens.some((token) => token.kind === "option" && !Object.hasOwn(general, token.name));
  const isAddress = words.length === 4 && /^(https?:\/\/|\{)/i.test(words[3] ?? "");
  let end = argv.length;
  if (verb === "add") {
    const isProgram = PROGRAM.test(words[3] ?? "") && !/^https?:/i.test(words[3] ?? "");
    if (!isCommand && !isAddress && !isProgram && dashes === Infinity && words.length > 2) return undefined;
    if (!isAddress) end = Math.min(dashes, positions[3] ?? end);
  } else if (!isCommand && (words.length > 2 + VERBS[verb as keyof typeof VERBS] || dashes < Infinity))
    return undefined;

  const own = read(argv.slice(0, end));
  if (own.values.print) return undefined;
  const passOn = own.tokens.flatMap((token) => {
    if (token.kind !== "option" || Object.hasOwn(OPTIONS, token.name)) return [];
    return token.value === undefined ? token.rawName : `--${token.name}=${token.value}`;
  });
  return {
    verb: verb as keyof typeof VERBS,
    name,
    target: isAddress ? own.positionals.slice(3) : argv.slice(end === dashes ? end + 1 : end),
    flags: own.values as ServerCommand["flags"],
    general: passOn,
  };
}
