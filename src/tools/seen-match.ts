import type { Match } from "./loose-match.ts";

/** How many characters on each side of a match are compared with what the model was shown. */
const REACH = 1000;
/** How many more characters must agree for one match than for any other. */
const MIN_LEAD = 40;
const MAX_COMPARED = 20;

interface Surroundings {
  above: string;
  below: string;
}

/**
 * The one match that the model has seen, if that is certain. Wherever `wanted` occurs in the `known` texts, the text
 * around it must point to that same match. A bare search hit, or a copy that the model wrote, points to none.
 */
export function findSeenMatch(text: string, matches: Match[], wanted: string, known: string[]): Match | undefined {
  if (matches.length > MAX_COMPARED) return undefined;
  const places = matches.map(({ start, end }) => surroundingsOf(text, start, end));
  let only: number | undefined;
  for (const each of known) {
    const shown = each.replace(/^\d+[\t:-]/gm, "");
    for (let at = shown.indexOf(wanted); at >= 0; at = shown.indexOf(wanted, at + 1)) {
      const sight = surroundingsOf(shown, at, at + wanted.length);
      const scores = places.map((place) => countAgreeing(place, sight));
      const [best = 0, second = 0] = scores.toSorted((a, b) => b - a);
      only ??= scores.indexOf(best);
      if (best - second < MIN_LEAD || scores[only] !== best) return undefined;
    }
  }
  return only === undefined ? undefined : matches[only];
}

function surroundingsOf(text: string, start: number, end: number): Surroundings {
  const above = text.slice(Math.max(0, start - REACH), start).replaceAll("\r", "");
  return { above, below: text.slice(end, end + REACH).replaceAll("\r", "") };
}

function countAgreeing(a: Surroundings, b: Surroundings): number {
  let up = 0;
  let down = 0;
  while (up < a.above.length && a.above.at(-1 - up) === b.above.at(-1 - up)) up++;
  while (down < a.below.length && a.below[down] === b.below[down]) down++;
  return up + down;
}
