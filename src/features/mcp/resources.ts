import type { Attachment } from "../../core/events.ts";
import type { Project } from "../../session/project.ts";
import { texts as sessionTexts } from "../../session/texts.ts";
import { phraseOf } from "../../util/phrase.ts";
import { cutMiddle } from "../../util/text.ts";
import { startupOf } from "./startup.ts";

const MAX_MENTIONS = 50;
/** Matches `@server:uri`. A URI has a scheme, which distinguishes it from a line range such as `@notes:20-30`. */
const MENTION =
  /(?<![\w.])@(?:"([^":\n]{1,100}):([a-z][\w+.-]*:[^"\n]+)"|([^\s@":]{1,100}):([a-z][\w+.-]*:[^\s，。；：！？、）]+))/gi;

/** The resources that a typed message names as `@server:uri`. `rest` is the text without them, so that they are not taken for files. */
export async function attachResources(
  text: string,
  project: Project,
): Promise<{ rest: string; attachments: Attachment[] }> {
  const { secrets, largeResults, warn } = project;
  const { servers } = startupOf(project);
  const rest = text.replace(MENTION, (whole, quotedName?: string, _?: string, bareName = "") =>
    servers?.find(quotedName ?? bareName) ? " " : whole,
  );
  const mentions = [...text.matchAll(MENTION)].flatMap(([, quotedName, quotedUri, bareName = "", bareUri = ""]) => {
    const server = servers?.find(quotedName ?? bareName);
    const uri = quotedUri ?? bareUri.replace(/[.,;:!?)\]'"`]+$/, "");
    return server ? [[`${server.name}:${uri}`, { server, uri }] as const] : [];
  });
  if (mentions.length > MAX_MENTIONS) warn(sessionTexts.tooManyMentions(MAX_MENTIONS));
  const attached = [...new Map(mentions)]
    .slice(0, MAX_MENTIONS)
    .map(async ([name, { server, uri }]): Promise<Attachment[]> => {
      try {
        const { text: body, images } = await server.readResource(uri);
        const first = { name, text: cutMiddle(secrets.mask(body), largeResults.characters), image: images[0] };
        return [first, ...images.slice(1).map((image) => ({ name, image }))];
      } catch (error) {
        warn(sessionTexts.notAttached(name, phraseOf(error)));
        return [];
      }
    });
  return { rest, attachments: (await Promise.all(attached)).flat() };
}
