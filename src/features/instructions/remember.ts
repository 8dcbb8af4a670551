import { isUtf8 } from "node:buffer";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Session } from "../../session/commands/session.ts";
import { decodeText } from "../../system/files/files.ts";
import { realPath } from "../../system/files/paths.ts";
import { create, overwrite } from "../../system/files/write-bytes.ts";
import { isInside, shortPath, wayTo, withTilde } from "../../util/paths.ts";
import { t, UserError } from "../../util/phrase.ts";
import { findMemoryFiles, type MemoryFile } from "./memory-files.ts";

const texts = {
  usage: (project: string, own: string) =>
    t(
      `/remember TEXT adds a line to ${project}, for this project.\n/remember --user TEXT adds it to ${own}, for all your projects.`,
      `/remember 内容：向 ${project} 添加一行，适用于本项目。\n/remember --user 内容：添加到 ${own}，适用于你的所有项目。`,
    ),
  added: (file: string, line: string) => t(`Added to ${file}:\n${line}`, `已添加到 ${file}：\n${line}`),
  already: (file: string) => t(`${file} already has this line.`, `${file} 中已有这一行。`),
  holdsSecret: t(
    "This text contains a secret, so it was not saved. Instructions are sent to the model and are often committed.",
    "这段文字含有机密，因此没有保存。指令会发送给模型，也常常会被提交。",
  ),
  leadsOutside: (file: string, target: string) =>
    t(
      `${file} is a link to ${target}, which is not an instruction file of this project. Edit it yourself.`,
      `${file} 是指向 ${target} 的链接，那不是本项目的指令文件。请自行编辑。`,
    ),
  notUtf8: (file: string) =>
    t(
      `${file} is not UTF-8, so nothing was added. Save it as UTF-8 first.`,
      `${file} 不是 UTF-8 编码，因此没有添加。请先另存为 UTF-8。`,
    ),
};

export async function remember({ conversation, workspace, prompter }: Session, typed: string): Promise<void> {
  const { settings, project } = conversation.agent.checkout;
  const files = findMemoryFiles(settings);
  const show = ({ path }: MemoryFile): string => withTilde(shortPath(path, settings.workspace));
  const flag = /^--(user|global)(\s+|$)/.exec(typed.trim())?.[0] ?? "";
  const text = typed
    .trim()
    .slice(flag.length)
    .replace(/^[-*]\s+/, "");
  if (!text) throw new UserError(texts.usage(show(files.project), show(files.own)), 2);
  await project.secrets.search();
  if (project.secrets.mask(text) !== text) throw new UserError(texts.holdsSecret);
  const file = flag ? files.own : files.project;
  const target = realPath(file.path);
  // Check the link's target, because a downloaded repository could link its AGENTS.md to a shell's startup file.
  if (!flag && !(isInside(target, dirname(file.path)) && /\.(md|mdc|txt)$/i.test(target)))
    throw new UserError(texts.leadsOutside(show(file), target));
  const line = `- ${text.replace(/\r?\n/g, "\n  ")}`;
  if (!appendLine(target, line, file)) return prompter.say(texts.already(show(file)));
  await workspace.refresh();
  prompter.say(texts.added(show(file), line), "ok");
}

/** Appends a line to an instruction file. Returns false if the file already has that line. */
function appendLine(path: string, line: string, { replaces }: MemoryFile): boolean {
  if (!existsSync(path)) {
    // Reins will read the new file instead of another assistant's instruction file, so the new file includes that one
    // with `@`.
    const includes = replaces.map((other) => `@${wayTo(other, dirname(path)).replaceAll(" ", "\\ ")}\n\n`);
    mkdirSync(dirname(path), { recursive: true });
    create(path, Buffer.from(`${includes.join("")}${line}\n`));
    return true;
  }
  const bytes = readFileSync(path);
  const text = decodeText(bytes);
  if (`\n${text.replaceAll("\r\n", "\n")}\n`.includes(`\n${line}\n`)) return false;
  const lastLine = text.trimEnd().split("\n").at(-1) ?? "";
  const endsList = !lastLine || /^([-*] | {2})/.test(lastLine) || /\n\r?\n$/.test(text);
  const addition = `${!text || text.endsWith("\n") ? "" : "\n"}${endsList ? "" : "\n"}${line}\n`;
  const ended = text.includes("\r\n") ? addition.replaceAll("\n", "\r\n") : addition;
  overwrite(path, Buffer.concat([bytes, encodeLike(bytes, ended, path)]));
  return true;
}

function encodeLike(bytes: Buffer, text: string, path: string): Buffer {
  const mark = bytes.subarray(0, 2).toString("hex");
  if (mark === "fffe") return Buffer.from(text, "utf16le");
  if (mark === "feff") return Buffer.from(text, "utf16le").swap16();
  if (!isUtf8(bytes)) throw new UserError(texts.notUtf8(path));
  return Buffer.from(text);
}
