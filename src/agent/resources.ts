import type { Attachment } from "../core/events.ts";
import { cutMiddle } from "../core/text.ts";
import { input } from "../i18n/input.ts";
import { phraseOf } from "../i18n/phrase.ts";
import type { Services } from "./services.ts";

const MOST_MENTIONS = 50;
/** A URI has a scheme, which tells it from the lines of a file in `@notes:20-30`. */
const MENTION =
  /(?<![\w.])@(?:"([^":\n]{1,100}):([a-z][\w+.-]*:[^"\n]+)"|([^\s@":]{1,100}):([a-z][\w+.-]*:[^\s，。；：！？、）]+))/gi;

/** So that a resource is not looked for among the files too. */
export const withoutResources = (text: string, { extensions }: Services): string =>
  text.replace(MENTION, (whole, quotedName?: string, _?: string, bareName = "") =>
    extensions.servers?.find(quotedName ?? bareName) ? " " : whole,
  );

/** The resources that a typed message names as `@server:uri`. */
export async function resourcesIn(text: string, services: Services): Promise<Attachment[]> {
  const { extensions, secrets, largeResults, warn } = services;
  const mentions = [...text.matchAll(MENTION)].flatMap(([, quotedName, quotedUri, bareName = "", bareUri = ""]) => {
    const server = extensions.servers?.find(quotedName ?? bareName);
    const uri = quotedUri ?? bareUri.replace(/[.,;:!?)\]'"`]+$/, "");
    return server ? [[`${server.name}:${uri}`, { server, uri }] as const] : [];
  });
  if (mentions.length > MOST_MENTIONS) warn(input.tooManyMentions(MOST_MENTIONS));
  const attached = [...new Map(mentions)]
    .slice(0, MOST_MENTIONS)
    .map(async ([name, { server, uri }]): Promise<Attachment[]> => {
      try {
        const { text: body, images } = await server.readResource(uri);
        const first = { name, text: cutMiddle(secrets.mask(body), largeResults.characters), image: images[0] };
        return [first, ...images.slice(1).map((image) => ({ name, image }))];
      } catch (error) {
        warn(input.notAttached(name, phraseOf(error)));
        return [];
      }
    });
  return (await Promise.all(attached)).flat();
}
