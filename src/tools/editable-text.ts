import { formatCells, isNotebookPath, parseNotebook } from "./documents/notebook.ts";
import { codecFor, isUtf8Name } from "./encodings.ts";
import { isSurelyGbk } from "./gbk.ts";

/** A file as the model edits it. */
export interface EditableText {
  text: string;
  isNotebook?: true;
  /** Turns the changed text back into the file's bytes. */
  encode(text: string): Buffer;
}

/** The text of a whole file, or the cells of a notebook. Throws unless the text encodes back to the same bytes. */
export async function decodeForEdit(bytes: Buffer, name: string, given?: string): Promise<EditableText> {
  const encoding = given ?? (isSurelyGbk(bytes) ? "gbk" : undefined);
  const codec = await codecFor(bytes, name, encoding);
  const decode = codec.decoder();
  const text = decode(bytes) + decode();
  if (!isUtf8Name(encoding) && !codec.encode(text).equals(bytes)) {
    throw new Error(
      `${name} would not come back byte for byte through ${encoding}, so nothing was changed. Try a wider encoding, such as "gb18030".`,
    );
  }
  const notebook = isNotebookPath(name) && isUtf8Name(encoding) ? parseNotebook(text) : undefined;
  if (!notebook) return { text, encode: codec.encode };
  const { applyCells } = await import("./documents/notebook-edit.ts");
  return {
    text: formatCells(notebook).text,
    isNotebook: true,
    encode: (cells) => codec.encode(applyCells(cells, text)),
  };
}
