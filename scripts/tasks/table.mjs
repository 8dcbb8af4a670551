// The results as a Markdown table. Widths are fixed, since a row is printed before the next is known.
import { sumOf } from "./events.mjs";

const COLUMNS = [
  { title: "Task", width: 22 },
  { title: "Solved", width: 7 },
  { title: "Requests", width: 8 },
  { title: "Failed calls", width: 12 },
  { title: "Tokens in/out", width: 15 },
  { title: "Time", width: 8 },
  { title: "Ended", width: 14 },
];
const FIGURES = ["requests", "failedCalls", "input", "output", "ms"];

const line = (cells) => `| ${cells.map((cell, index) => String(cell).padEnd(COLUMNS[index].width)).join(" | ")} |`;

function row(name, solved, { requests, failedCalls, input = "?", output = "?", ms, ending = "" }) {
  return line([name, solved, requests, failedCalls, `${input}/${output}`, `${(ms / 1000).toFixed(1)} s`, ending]);
}

const titles = COLUMNS.map(({ title }) => title);
const rules = COLUMNS.map(({ width }) => "-".repeat(width));
export const HEADER = `${line(titles)}\n${line(rules)}`;

export function taskRow(result) {
  const label = result.seed ? `${result.name} #${result.seed}` : result.name;
  return row(label, result.solved ? "yes" : "no", result);
}

export function totalRows(results) {
  const heldOut = results.filter((result) => result.heldOut);
  const tuned = results.filter((result) => !result.heldOut);
  if (heldOut.length === 0 || tuned.length === 0) return [sumRow("Total", results)];
  return [sumRow("Tuned tasks", tuned), sumRow("Held-out tasks", heldOut), sumRow("Total", results)];
}

function sumRow(label, results) {
  const solved = results.filter((result) => result.solved).length;
  const sums = Object.fromEntries(FIGURES.map((field) => [field, sumOf(results, field)]));
  return row(label, `${solved}/${results.length}`, sums);
}
