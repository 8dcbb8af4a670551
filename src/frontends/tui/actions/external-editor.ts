import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readTextFile } from "../../../system/files/files.ts";
import { DEFAULT_EDITOR } from "../../../system/platform.ts";
import type { ScreenContext } from "../context.ts";

/** Lets the user edit the draft in their editor. The draft stays as it is if the editor fails or the user aborts it. */
export async function editDraft({ tab: { draft }, display, workspace }: ScreenContext): Promise<void> {
  const { env } = workspace.settings;
  const folder = mkdtempSync(join(tmpdir(), "reins-"));
  const path = join(folder, "message.md");
  try {
    writeFileSync(path, draft.editor.value);
    const isSaved = await display.terminal.run(editorIn(env), path, env);
    const edited = isSaved ? readTextFile(path) : undefined;
    if (edited !== undefined) draft.set(edited.replace(/\r\n/g, "\n").trimEnd());
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Opens the file in the user's editor. Returns false if the editor failed. */
export function editFile({ display, workspace }: ScreenContext, path: string, line: number): Promise<boolean> {
  const { env } = workspace.settings;
  const [command, argument] = atLine(editorIn(env), path, line);
  return display.terminal.run(command, argument, env);
}

const editorIn = (env: NodeJS.ProcessEnv): string => env.VISUAL || env.EDITOR || DEFAULT_EDITOR;

/** Returns the editor command and its last argument. Editors have different syntax for opening a file at a line. */
function atLine(editor: string, path: string, line: number): [string, string] {
  const is = (names: string): boolean => new RegExp(`(^|[\\\\/])(${names})(\\.\\w+)?["']?(\\s|$)`, "i").test(editor);
  if (is("code|code-insiders|codium|cursor|windsurf")) return [`${editor} --goto`, `${path}:${line}`];
  if (is("subl|zed|hx")) return [editor, `${path}:${line}`];
  if (is("idea|pycharm|webstorm|goland|kate")) return [`${editor} --line ${line}`, path];
  return [is("notepad|open") ? editor : `${editor} +${line}`, path];
}
