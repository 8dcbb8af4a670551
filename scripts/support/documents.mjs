/** A notebook as Jupyter saves it. A cell is code unless it says otherwise. */
export function notebookOf(cells) {
  const whole = cells.map((cell, i) => ({ cell_type: "code", id: `c${i}`, metadata: {}, ...cell }));
  return `${JSON.stringify({ cells: whole, metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`;
}

const LATIN_FONT = "/Subtype/Type1/BaseFont/Helvetica";
const CHINESE_FONT =
  "/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>/FontDescriptor<</Type/FontDescriptor/FontName/STSong-Light/Flags 6>>>>]";

/** A PDF with one string on each page, in PDF's own syntax. Readers rebuild the table of offsets that it lacks. */
export function pdfOf(strings, isChinese = false) {
  const resources = `/Resources<</Font<</F<</Type/Font${isChinese ? CHINESE_FONT : LATIN_FONT}>>>>>>`;
  const pages = strings.flatMap((string, i) => {
    const content = `BT /F 12 Tf 50 50 Td ${string} Tj ET`;
    return [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents ${2 * i + 4} 0 R${resources}>>`,
      `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
    ];
  });
  const kids = strings.map((_, i) => `${2 * i + 3} 0 R`).join(" ");
  const objects = ["<</Type/Catalog/Pages 2 0 R>>", `<</Type/Pages/Kids[${kids}]/Count ${strings.length}>>`, ...pages];
  const body = objects.map((object, i) => `${i + 1} 0 obj\n${object}\nendobj\n`).join("");
  return `%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF\n`;
}
