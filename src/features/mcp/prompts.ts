import type { Prompt } from "@modelcontextprotocol/client";
import type { UserMessage } from "../../core/events.ts";
import { joined } from "../../util/format.ts";
import { phraseOf, UserError } from "../../util/phrase.ts";
import { contentOf } from "./content.ts";
import type { McpServer } from "./server.ts";
import { texts } from "./texts.ts";
import { wordsIn } from "./words.ts";

/** A server's prompt, as a slash command. */
export interface PromptCommand {
  server: string;
  name: string;
  description: string;
  /** Returns the message with the prompt's text and images. `typed` is the text after the command's name. */
  expand(message: UserMessage, typed: string, signal: AbortSignal): Promise<UserMessage>;
}

export function promptCommandsOf(server: McpServer): PromptCommand[] {
  return server.prompts.map((prompt) => {
    const name = `${server.name}:${prompt.name}`.replace(/[\s/]+/g, "-");
    const fields = Array.isArray(prompt.arguments) ? prompt.arguments : [];
    const usage = fields.map((field) => (field.required ? field.name : `[${field.name}]`)).join(" ");
    const expand: PromptCommand["expand"] = async (message, typed, signal) => {
      const args = argumentsIn(typed, fields);
      const lacking = fields.find((field) => field.required && !args[field.name]);
      if (lacking) throw new UserError(texts.promptLacks(lacking.name, `/${name} ${usage}`), 2);
      const { messages } = await server.getPrompt(prompt.name, args, signal).catch((error) => {
        throw new UserError(texts.promptFailed(name, phraseOf(error)));
      });
      const parts = messages.map(({ role, content }) => ({ role, ...contentOf([content]) }));
      const isDialogue = parts.some(({ role }) => role !== "user");
      const body = parts.map(({ role, text }) => (isDialogue ? `${role}: ${text}` : text)).join("\n\n");
      const images = parts.flatMap((part) => part.images).map((image) => ({ name: `/${name}`, image }));
      return {
        ...message,
        brief: `The user calls a prompt of the MCP server ${server.name}. Follow it:\n\n${body}`,
        skill: `/${name}`,
        attachments: [...(message.attachments ?? []), ...images],
      };
    };
    return {
      server: server.name,
      name,
      description: joined([usage, prompt.description ?? prompt.title]),
      expand,
    };
  });
}

/**
 * Arguments are given as `name=value` or by position. The last argument takes the rest of the line, so a sentence needs
 * no quotes.
 */
function argumentsIn(typed: string, fields: NonNullable<Prompt["arguments"]>): Record<string, string> {
  const args: Record<string, string> = {};
  const loose: { word: string; raw: string }[] = [];
  const words = wordsIn(typed);
  for (const [i, { word, from }] of words.entries()) {
    const field = fields.find(({ name }) => word.startsWith(`${name}=`));
    if (field) args[field.name] = word.slice(field.name.length + 1);
    else loose.push({ word, raw: typed.slice(from, words[i + 1]?.from) });
  }
  const open = fields.filter(({ name }) => !(name in args));
  for (const [i, { name }] of open.entries()) {
    const rest = loose.slice(i);
    const takesRest = i === open.length - 1 && rest.length > 1;
    const restAsTyped = rest.map(({ raw }) => raw).join("");
    const value = takesRest ? restAsTyped.trim() : rest[0]?.word;
    if (value !== undefined) args[name] = value;
  }
  return args;
}
