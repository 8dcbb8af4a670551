import { closest } from "fastest-levenshtein";
import type { Failure, ToolSpec } from "../core/events.ts";
import { Log } from "../core/log.ts";
import { type Message, ModelError } from "../core/model.ts";
import { type Answered, request } from "../core/request.ts";
import { RemoteModel } from "../model/remote-model.ts";
import type { Connection } from "../settings/connection.ts";
import { doctor } from "../words/doctor.ts";
import { explainFailure } from "../words/failures.ts";
import type { Phrase } from "../words/phrase.ts";
import { settings } from "../words/settings.ts";
import { memoryIn } from "./models.ts";

export interface Finding {
  level: "ok" | "warning" | "failed";
  phrase: Phrase;
}

const PROBE: ToolSpec = {
  name: "echo",
  description: "Returns the word that it is given.",
  parameters: { type: "object", properties: { word: { type: "string" } }, required: ["word"] },
};
const OAUTH_TOKEN = /^(eyJ[\w-]+\.[\w-]+\.|sk-ant-oat|ya29\.|gh[ou]_)/;
const LONGEST_SILENCE_MS = 60_000;

/** Tries an endpoint layer by layer, and stops at the first that fails. */
export async function* checkEndpoint(
  { endpoint, origins }: Connection,
  reinsHome: string,
  signal: AbortSignal,
): AsyncGenerator<Finding> {
  const impatient = { ...endpoint, maxRetries: 1, idleTimeoutMs: Math.min(endpoint.idleTimeoutMs, LONGEST_SILENCE_MS) };
  const model = new RemoteModel(impatient, memoryIn(reinsHome));
  const failed = (error: unknown): Finding => ({
    level: "failed",
    phrase: explainFailure(failureOf(error), origins.apiKey),
  });
  if (OAUTH_TOKEN.test(endpoint.apiKey ?? "")) yield { level: "warning", phrase: doctor.oauthToken };

  // Many endpoints list no models, or not all of them, or not to every key, so only a real request can fail either.
  const listed = await model.list(signal).catch((error: unknown) => error);
  const ids: string[] = Array.isArray(listed) ? listed : [];
  const trouble = Array.isArray(listed) ? undefined : failureOf(listed).kind;
  if (trouble === "network" || trouble === "stalled") return yield failed(listed);
  yield { level: "ok", phrase: doctor.reached(model.host) };
  if (!endpoint.model)
    return yield trouble === "key" ? failed(listed) : { level: "failed", phrase: settings.noModel("REINS_MODEL") };
  const nearest = ids.length > 0 && !ids.includes(endpoint.model) ? closest(endpoint.model, ids) : undefined;
  if (nearest) yield { level: "warning", phrase: doctor.notListed(endpoint.model, nearest) };
  else if (ids.length > 0) yield { level: "ok", phrase: doctor.listed(endpoint.model, ids.length) };
  else if (trouble !== "key") yield { level: "warning", phrase: doctor.noList };

  const log = new Log();
  let pieces = 0;
  log.deltas.listen(() => pieces++);
  const ask = (messages: Message[], tools: ToolSpec[]): Promise<Answered> =>
    request(
      model,
      { system: "You are being tested. Do exactly as asked.", tools, messages },
      { tokens: 0 },
      log,
      signal,
    );
  try {
    const { firstTokenMs = 0 } = await ask([{ role: "user", text: "Count from 1 to 10." }], []);
    yield { level: "ok", phrase: endpoint.apiKey ? doctor.keyAccepted : doctor.noKeyNeeded };
    if (model.baseUrl !== endpoint.baseUrl) yield { level: "warning", phrase: doctor.otherUrl(model.baseUrl) };
    yield pieces > 1
      ? { level: "ok", phrase: doctor.streams(firstTokenMs) }
      : { level: "warning", phrase: doctor.onePiece };

    const question: Message = {
      role: "user",
      text: 'Call the tool echo with the word "ok", then say what it returned.',
    };
    const reply = await ask([question], [PROBE]);
    if (!reply.calls.some(({ name, flaw }) => name === PROBE.name && !flaw))
      return yield { level: "failed", phrase: doctor.noToolCall };
    const results = reply.calls.map(({ id }): Message => ({ role: "tool", call: id, text: "ok" }));
    await ask([question, { ...reply, role: "assistant" }, ...results], [PROBE]);
    yield { level: "ok", phrase: doctor.roundTrip };
  } catch (error) {
    yield failed(error);
  }
}

function failureOf(error: unknown): Failure {
  if (error instanceof ModelError) return error.failure;
  throw error;
}
