const CELL = { width: 8.4, height: 18 };
const MARGIN = 14;
// Background, foreground, then the terminal's red, green, yellow, blue, magenta and cyan.
const THEMES = {
  dark: ["#16181d", "#d9dde4", "#f0717a", "#8fce7b", "#e8c170", "#6cb0f5", "#c792ea", "#5fcfd8"],
  light: ["#ffffff", "#24292f", "#cf222e", "#1a7f37", "#9a6700", "#0969da", "#8250df", "#1b7c83"],
};
const FONTS = "ui-monospace, Menlo, 'DejaVu Sans Mono', Consolas, 'Noto Sans Mono CJK SC', monospace";

/** An emulator's screen as SVG. Each character is placed in its cell, so that no font can break the grid. */
export function pictureOf(screen, theme = "dark") {
  const [paper, ink, ...colours] = THEMES[theme];
  const left = (column) => +(MARGIN + column * CELL.width).toFixed(1);
  const drawRun = ({ cell, text, columns, end }, row) => {
    const colour = (cell.isFgPalette() && colours[cell.getFgColor() - 1]) || ink;
    const top = MARGIN + row * CELL.height;
    const style = [
      cell.isBold() && ' font-weight="bold"',
      cell.isItalic() && ' font-style="italic"',
      cell.isDim() && ' opacity=".6"',
      cell.isUnderline() && ' text-decoration="underline"',
    ].filter(Boolean);
    const size = `width="${(left(end) - left(columns[0])).toFixed(1)}" height="${CELL.height}"`;
    const behind = cell.isInverse() ? `<rect x="${left(columns[0])}" y="${top}" ${size} fill="${colour}"/>` : "";
    const place = `x="${columns
      .filter((_, i) => text[i] !== " ")
      .map(left)
      .join(" ")}" y="${top + 14}"`;
    const shown = text.join("").replaceAll(" ", "").replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    return behind + (shown && `<text ${place} fill="${behind ? paper : colour}"${style.join("")}>${shown}</text>`);
  };
  const rows = Array.from({ length: screen.rows }, (_, y) =>
    runsIn(screen.buffer.active.getLine(y)).map((run) => drawRun(run, y)),
  );
  const size = `width="${left(screen.cols) + MARGIN}" height="${screen.rows * CELL.height + 2 * MARGIN}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="${FONTS}" font-size="14">`,
    "<title>Reins in a terminal</title>",
    `<rect ${size} rx="8" fill="${paper}"/>`,
    ...rows.map((runs) => runs.join("")).filter(Boolean),
    "</svg>\n",
  ].join("\n");
}

/** Neighbouring cells that look alike. */
function runsIn(line) {
  const runs = [];
  for (let x = 0; x < line.length; x++) {
    const cell = line.getCell(x);
    const look = [
      cell.getFgColor(),
      cell.isBold(),
      cell.isDim(),
      cell.isItalic(),
      cell.isInverse(),
      cell.isUnderline(),
    ];
    if (cell.getWidth() === 0) continue;
    if (runs.at(-1)?.look !== String(look)) runs.push({ look: String(look), cell, text: [], columns: [] });
    runs.at(-1).text.push(cell.getChars() || " ");
    runs.at(-1).columns.push(x);
    runs.at(-1).end = x + cell.getWidth();
  }
  return runs;
}
