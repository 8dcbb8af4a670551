import { closeSync, existsSync, fstatSync, openSync, readSync, writeSync } from "node:fs";
import { basename, dirname } from "node:path";
import { type Event, FORMAT_VERSION } from "../../core/events.ts";
import { makePrivateFolder } from "../../system/files/files.ts";
import { loadLocks, tryLock } from "../../system/files/locks.ts";
import { texts as systemTexts } from "../../system/texts.ts";
import { type Phrase, UserError } from "../../util/phrase.ts";
import { isObject, messageOf, tryJson } from "../../util/text.ts";
import { texts } from "../texts.ts";

/** Another run of Reins has the conversation open. */
export class OpenElsewhere extends UserError {}

/** The required fields of each kind of event, with their types. */
const REQUIRED_FIELDS: Partial<Record<Event["type"], Record<string, string>>> = {
  setup: { system: "string", tools: "array" },
  user: { text: "string" },
  note: { text: "string" },
  notice: { about: "string" },
  request: { model: "string" },
  retry: { failure: "object" },
  reply: { text: "string", calls: "array", usage: "object" },
  decision: { call: "string", allowed: "boolean" },
  result: { text: "string", call: "string", name: "string", status: "string" },
  changes: { files: "array", of: "number" },
  hook: { on: "string", command: "string" },
  hookResult: { of: "number", status: "string", text: "string" },
  rehearsal: { call: "string", files: "array", obstacles: "array", output: "string" },
  review: { action: "string", path: "string", diff: "string" },
  child: { agent: "string" },
  plan: { steps: "array" },
  compaction: { text: "string", keepFrom: "number", pinned: "array" },
  undo: { from: "number", kept: "array" },
  redo: { kept: "array" },
  mode: { mode: "string" },
  aside: { usage: "object" },
  limits: { protect: "array", only: "array" },
  check: { command: "string", state: "string", scopes: "array" },
  proof: { runs: "object", verdict: "string" },
  receipt: { verdict: "string", files: "array", checks: "array", flags: "array" },
  ended: { reason: "string" },
};

/** Returns the intact events, and the number of damaged lines. */
export function parseLog(bytes: Buffer, path: string): { events: Event[]; damaged: number } {
  const events: Event[] = [];
  let damaged = 0;
  for (let start = 0; start < bytes.length; ) {
    const newline = bytes.indexOf("\n", start);
    const end = newline < 0 ? bytes.length : newline;
    // Strip stray bytes: a crash can leave zeros on either side of a good line, and an editor can add a byte order
    // mark.
    for (const line of bytes.toString("utf8", start, end).split(/\0+|^\ufeff/)) {
      const event = tryJson(line);
      if (isObject(event) && event.type === "session" && Number(event.version) > FORMAT_VERSION)
        throw new UserError(systemTexts.newerFormat(path));
      if (isEvent(event)) events.push(event);
      else if (line.trim()) damaged++;
    }
    start = end + 1;
  }
  return { events, damaged };
}

function isEvent(value: unknown): value is Event {
  if (!isObject(value)) return false;
  const fields = { type: "string", seq: "number", at: "number", ...REQUIRED_FIELDS[value.type as Event["type"]] };
  if (value.type === "child" && !isEvent(value.event)) return false;
  return Object.entries(fields).every(([name, type]) => typeOf(value[name]) === type);
}

function typeOf(value: unknown): string {
  if (Array.isArray(value)) return "array";
  return value === null ? "null" : typeof value;
}

/** The only writer of a conversation's file. It uses an OS lock, which is released when the process ends. */
export class LogFile {
  #file?: number;
  /**
   * The data that could not be written yet, for example because the disk is full. Writing is retried with each later
   * event.
   */
  #unwritten: Buffer[] = [];
  #failing = false;

  constructor(
    readonly path: string,
    private readonly warn: (phrase: Phrase) => void,
  ) {}

  get saved(): boolean {
    return this.#file !== undefined && this.#unwritten.length === 0;
  }

  /** Locks the file of an existing conversation, so that this process can append to it. */
  claim(): void {
    const file = this.#open();
    const { size } = fstatSync(file);
    const last = Buffer.alloc(1);
    if (size > 0 && readSync(file, last, 0, 1, size - 1) && last.toString() !== "\n")
      this.#unwritten.push(Buffer.from("\n"));
  }

  append(event: Event): void {
    this.#unwritten.push(Buffer.from(`${JSON.stringify(event)}\n`));
    this.#flush();
  }

  read(): { events: Event[]; damaged: number } {
    return parseLog(Buffer.concat([this.#written(), ...this.#unwritten]), this.path);
  }

  close(): void {
    if (this.#unwritten.length > 0) this.#flush();
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  /** Reads through the open descriptor, which still works after the file is deleted. */
  #written(): Buffer {
    const file = this.#file;
    const bytes = Buffer.alloc(file === undefined ? 0 : fstatSync(file).size);
    if (file !== undefined) readSync(file, bytes, { position: 0 });
    return bytes;
  }

  /** If the file was deleted, stores the whole log again. Otherwise new events would be lost silently. */
  #rescueIfDeleted(): void {
    if (this.#file === undefined || fstatSync(this.#file).nlink > 0 || existsSync(this.path)) return;
    this.#unwritten.unshift(this.#written());
    closeSync(this.#file);
    this.#file = undefined;
  }

  #open(): number {
    if (this.#file !== undefined) return this.#file;
    // Load the lock library first, so that no file is left open if loading fails.
    loadLocks();
    makePrivateFolder(dirname(this.path));
    const file = openSync(this.path, "a+", 0o600);
    if (!tryLock(file)) {
      closeSync(file);
      throw new OpenElsewhere(texts.inUse(basename(this.path, ".jsonl")));
    }
    this.#file = file;
    return file;
  }

  #flush(): void {
    try {
      this.#rescueIfDeleted();
      const file = this.#open();
      for (let next = this.#unwritten[0]; next; next = this.#unwritten[0]) {
        const written = writeSync(file, next);
        if (written < next.length) this.#unwritten[0] = next.subarray(written);
        else this.#unwritten.shift();
      }
      this.#failing = false;
    } catch (error) {
      if (!this.#failing) this.warn(texts.cannotSave(messageOf(error)));
      this.#failing = true;
    }
  }
}
