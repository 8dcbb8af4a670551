import { settingsFor } from "../../agent/stored-conversations.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Invocation } from "../arguments.ts";

export function frontEndFor({ flags }: Invocation): "print" | "plain" | "screen" {
  if (flags.print || flags.json) return "print";
  if (flags.plain) return "plain";
  if (!process.stdin.isTTY || !process.stdout.isTTY) return "print";
  return process.env.TERM === "dumb" ? "plain" : "screen";
}

/** Talks to the model through whichever front end suits the flags and the terminal. A new user may choose the demo instead. */
export async function chat(
  invocation: Invocation,
  load = (): Promise<Settings> => settingsFor(invocation.options, invocation.choice.id),
): Promise<number | "demo"> {
  const front = frontEndFor(invocation);
  if (front === "print") return (await import("../../frontends/print/print.ts")).print(invocation, await load());
  if (front === "plain") return (await import("../../frontends/plain/plain.ts")).plain(invocation, await load());
  return (await import("./screen.ts")).screen(invocation, load);
}
