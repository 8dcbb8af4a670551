import stringWidth from "string-width";

const MAX_TERM_COLUMNS = 28;

/** Lines of a term and its description, with the descriptions aligned. A very long term does not widen the column. */
export function alignColumns(rows: [term: string, description: string][]): string[] {
  const widths = rows.map(([term]) => stringWidth(term));
  const widest = Math.max(0, ...widths.filter((width) => width <= MAX_TERM_COLUMNS));
  return rows.map(([term, description], i) => {
    const padding = " ".repeat(Math.max(0, widest - (widths[i] ?? 0)));
    return `${term}${padding}  ${description}`.trimEnd();
  });
}
