import type { Tool } from "../../core/tool.ts";
import type { JsonObject } from "../../util/text.ts";

/**
 * Searches the tools, and returns the best match first. Rare words weigh more, and a word in a tool's name weighs most.
 */
export function searchTools(tools: Tool<JsonObject>[], query: string): Tool<JsonObject>[] {
  const asked = query.toLowerCase();
  const exact = asked.split(/[\s,]+/);
  const words = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(asked.replaceAll("_", " "))]
    .filter(({ isWordLike }) => isWordLike)
    .map(({ segment }) => segment.replace(/(?<=\w{3})s$/, ""));
  const scored = tools.map((tool) => {
    const name = tool.name.toLowerCase();
    const named = exact.some((word) => name === word || name.endsWith(`__${word}`));
    return { tool, name, all: `${name} ${tool.description.toLowerCase()}`, score: named ? 100 : 0 };
  });
  for (const word of new Set(words)) {
    const holders = scored.filter(({ all }) => all.includes(word));
    const weight = Math.log(1 + tools.length / holders.length);
    for (const holder of holders) holder.score += holder.name.includes(word) ? 2 * weight : weight;
  }
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ tool }) => tool);
}
