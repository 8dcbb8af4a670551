import { randomUUID } from "node:crypto";
import { closeSync, openSync, readFileSync, renameSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { tolerate } from "../../system/errors.ts";
import { makePrivateFolder } from "../../system/files/files.ts";
import { CANNOT_STORE, tryLock } from "../../system/files/locks.ts";
import { namesIn } from "../../system/files/paths.ts";
import { isObject, tryJson } from "../../util/text.ts";

// Each open conversation that has changed files holds the lock of one small file. The system releases the lock when the
// process ends, so a killed Reins never counts as a writer.

export interface Writer {
  conversation: string;
  title: string;
  pid: number;
  /** The folder in which the conversation has changed files. */
  folder: string;
  /** The workspace copy that contains the folder, if the folder is in a copy. */
  copy?: string;
}

const folderIn = (reinsHome: string): string => join(reinsHome, "writers");

/** Records that a conversation is changing files. Returns the function that removes the entry. */
export function registerWriter(reinsHome: string, writer: Writer): () => void {
  const path = join(folderIn(reinsHome), randomUUID());
  const file = tolerate(CANNOT_STORE, () => {
    makePrivateFolder(folderIn(reinsHome));
    return openSync(path, "wx", 0o600);
  });
  if (file === undefined) return () => {};
  tolerate(CANNOT_STORE, () => {
    tryLock(file);
    writeSync(file, JSON.stringify(writer));
    // Give the entry its final name only after locking it, because other processes delete entries that are not locked.
    renameSync(path, `${path}.json`);
  });
  return () => {
    closeSync(file);
    for (const each of [path, `${path}.json`]) tolerate(CANNOT_STORE, () => rmSync(each));
  };
}

/** Lists the conversations that have changed files, in every running Reins including this one. */
export function listWriters(reinsHome: string): Writer[] {
  const folder = folderIn(reinsHome);
  const names = namesIn(folder).filter((name) => name.endsWith(".json"));
  return names.flatMap((name) => tolerate(CANNOT_STORE, () => readOrRemove(join(folder, name))) ?? []);
}

function readOrRemove(path: string): Writer | undefined {
  const file = openSync(path, "r+");
  try {
    if (tryLock(file)) return void rmSync(path);
    const writer = tryJson(readFileSync(file, "utf8"));
    return isObject(writer) && typeof writer.folder === "string" ? (writer as unknown as Writer) : undefined;
  } finally {
    closeSync(file);
  }
}
