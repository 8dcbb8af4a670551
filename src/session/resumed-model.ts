import { type Event, type EventOf, startsTurn } from "../core/events.ts";
import { tidyUrl } from "../settings/address.ts";
import { type Connection, withModel } from "../settings/connection.ts";
import { listEndpointNames } from "../settings/model-name.ts";
import type { Settings } from "../settings/settings.ts";
import { type Phrase, phraseOf, t } from "../util/phrase.ts";

const texts = {
  restored: (model: string, usual: string) =>
    t(
      `This conversation continues with ${model}. To use ${usual}, choose it with /model or --model.`,
      `本会话继续使用 ${model}。如需改用 ${usual}，请用 /model 或 --model 选择。`,
    ),
  gone: (model: string, host: string, usual: string) =>
    t(
      `This conversation used ${model} at ${host}, which is not among your endpoints now. It continues with ${usual}.`,
      `本会话之前使用 ${host} 的 ${model}，但现在没有配置这个接口，将改用 ${usual}。`,
    ),
};

export type UsedModel = Pick<EventOf<"request">, "model" | "host">;

export function findLastModel(events: readonly Event[]): UsedModel | undefined {
  const requests = events.filter((event) => event.type === "request").filter(({ summary }) => !summary);
  const last = requests.at(-1);
  if (!last) return undefined;
  // Ignore a fallback model, because the user did not choose it.
  const turnStart = events.findLast((event) => startsTurn(event) && event.seq < last.seq)?.seq ?? 0;
  const fellBack = events.some(
    (event) => event.type === "notice" && event.about === "modelSwitched" && event.seq > turnStart,
  );
  return (fellBack && requests.find(({ seq }) => seq > turnStart)) || last;
}

const isAt = ({ endpoint }: Connection, host: string): boolean => new URL(endpoint.baseUrl).host === host;

/**
 * The model that a stored conversation last used, if it is not `usual`. It is looked for only at the user's own
 * endpoints, so a log cannot send requests anywhere else.
 */
export function findResumedModel(
  last: UsedModel | undefined,
  usual: Connection,
  settings: Settings,
  warn: (phrase: Phrase) => void,
): Connection | undefined {
  if (!last || settings.modelNamed) return undefined;
  const { model, host } = last;
  if (model === usual.endpoint.model && isAt(usual, host)) return undefined;
  try {
    const name = listEndpointNames(settings.config).find((each) => isNamedAt(settings, each, host));
    const base = isAt(usual, host) ? usual : name && settings.named(name);
    if (model !== usual.endpoint.model)
      warn(base ? texts.restored(model, usual.endpoint.model) : texts.gone(model, host, usual.endpoint.model));
    return base ? withModel(base, model) : undefined;
  } catch (error) {
    warn(phraseOf(error));
    return undefined;
  }
}

function isNamedAt({ config }: Settings, name: string, host: string): boolean {
  const url = tidyUrl(config.endpoints?.[name]?.base_url ?? "");
  return url !== undefined && new URL(url).host === host;
}
