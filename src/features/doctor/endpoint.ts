import { setTimeout as sleep } from "node:timers/promises";
import { closest } from "fastest-levenshtein";
import type { Failure, ToolSpec } from "../../core/events/reply.ts";
import { Log } from "../../core/log.ts";
import { type Message, ModelError } from "../../core/model.ts";
import { type Answered, request } from "../../core/request.ts";
import { isNearby } from "../../model/endpoint.ts";
import { isSameModel } from "../../model/facts.ts";
import { proxyFor } from "../../model/http/proxy.ts";
import { describeLesson } from "../../model/lessons.ts";
import { RemoteModel } from "../../model/remote-model.ts";
import { lessonStoreIn } from "../../session/storage/lesson-store.ts";
import { texts as sessionTexts } from "../../session/texts.ts";
import type { Connection } from "../../settings/connection.ts";
import type { Phrase } from "../../util/phrase.ts";
import { explainFailure } from "../../views/texts/failures.ts";
import { explainNotice } from "../../views/texts/notices.ts";
import type { Finding } from "./finding.ts";
import { failed, ok, warning } from "./finding.ts";
import { texts } from "./texts.ts";

const PROBE: ToolSpec = {
  name: "echo",
  description: "Returns the word that it is given.",
  parameters: { type: "object", properties: { word: { type: "string" } }, required: ["word"] },
};
const API_NAMES = { responses: "Responses", messages: "Messages" };
const OAUTH_TOKEN = /^(eyJ[\w-]+\.[\w-]+\.|sk-ant-oat|ya29\.|gh[ou]_)/;
const SLOW_MS = 10_000;
const MAX_SILENCE_MS = 60_000;
/** In a context window smaller than this, the system prompt and a few files leave no room for work. */
const SMALL_WINDOW = 16_000;

/** Runs the endpoint checks in order, and stops at the first check that fails. */
export async function* checkEndpoint(
  { endpoint, origins }: Connection,
  reinsHome: string,
  signal: AbortSignal,
): AsyncGenerator<Finding> {
  // Expect a longer wait from a local server, which may have to load the model first.
  const usualSilenceMs = isNearby(new URL(endpoint.baseUrl)) ? undefined : MAX_SILENCE_MS;
  const impatient = { ...endpoint, maxRetries: 1, idleTimeoutMs: endpoint.idleTimeoutMs ?? usualSilenceMs };
  const warnings: Phrase[] = [];
  const model = new RemoteModel(
    impatient,
    lessonStoreIn(reinsHome, (phrase) => warnings.push(phrase)),
  );
  const explain = (error: unknown): Finding => failed(explainFailure(failureOf(error), origins.apiKey));
  const proxy = proxyFor(new URL(endpoint.baseUrl));
  if (proxy) yield ok(texts.proxy(proxy.host));
  if (OAUTH_TOKEN.test(endpoint.apiKey ?? "")) yield warning(texts.oauthToken);

  for (const phrase of warnings) yield warning(phrase);
  const lessons = describeLesson(model.forgetLessons());
  if (lessons) yield ok(texts.forgot(lessons));

  // Many endpoints list no models, only some, or none for certain keys. So only a real request can show that the key or
  // the model is wrong.
  const listed = await model.list(signal).catch((error: unknown) => error);
  const ids: string[] = Array.isArray(listed) ? listed : [];
  const trouble = Array.isArray(listed) ? undefined : failureOf(listed).kind;
  if (trouble === "network" || trouble === "stalled") return yield explain(listed);
  yield ok(texts.reached(model.host));
  if (!endpoint.model) return yield trouble === "key" ? explain(listed) : failed(sessionTexts.noModel("REINS_MODEL"));
  const isListed = ids.some((id) => isSameModel(id, endpoint.model));
  const nearest = ids.length > 0 && !isListed ? closest(endpoint.model, ids) : undefined;
  if (nearest) yield warning(texts.notListed(endpoint.model, nearest));
  else if (ids.length > 0) yield ok(texts.listed(endpoint.model, ids.length));
  else if (trouble !== "key") yield warning(texts.noList);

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
    const { firstTokenMs = 0 } = yield* reportIfSlow(
      ask([{ role: "user", text: "Count from 1 to 10." }], []),
      texts.awaitingReply,
    );
    yield ok(endpoint.apiKey ? texts.keyAccepted : texts.noKeyNeeded);
    const { api, baseUrl } = model.route;
    if (api !== "chat") yield ok(texts.speaks(API_NAMES[api]));
    if (baseUrl !== endpoint.baseUrl) yield warning(texts.otherUrl(baseUrl.replace(/\?.*/, "")));
    yield pieces > 1 ? ok(texts.streams(firstTokenMs)) : warning(texts.onePiece);
    await model.lookUpFacts();
    const { window, ignoresTools } = model.facts;
    if (window && window < SMALL_WINDOW) yield warning(texts.smallWindow(window));
    else if (window) yield ok(texts.window(window));
    if (endpoint.chatOnly) return yield warning(texts.chatOnly);
    if (ignoresTools) return yield failed(explainNotice({ about: "toolsIgnored" }));

    const question: Message = {
      role: "user",
      text: 'Call the tool echo with the word "ok", then say what it returned.',
    };
    const reply = yield* reportIfSlow(ask([question], [PROBE]), texts.awaitingCall);
    if (!reply.calls.some(({ name, flaw }) => name === PROBE.name && !flaw)) return yield failed(texts.noToolCall);
    const results = reply.calls.map(({ id }): Message => ({ role: "tool", call: id, text: "ok" }));
    yield* reportIfSlow(ask([question, { ...reply, role: "assistant" }, ...results], [PROBE]), texts.awaitingCall);
    yield ok(texts.roundTrip);
  } catch (error) {
    yield explain(error);
  }
}

/** Yields a progress message if `work` takes long. */
async function* reportIfSlow<Value>(work: Promise<Value>, phrase: Phrase): AsyncGenerator<Finding, Value> {
  const slow = await Promise.race([Promise.allSettled([work]).then(() => false), sleep(SLOW_MS, true, { ref: false })]);
  if (slow) yield warning(phrase);
  return work;
}

function failureOf(error: unknown): Failure {
  if (error instanceof ModelError) return error.failure;
  throw error;
}
