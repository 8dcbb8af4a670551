import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { listChanges } from "../../src/features/changes/actions.ts";
import { FEATURES } from "../../src/features/index.ts";
import { addTool } from "../../src/features/plugins/index.ts";
import { Workspace } from "../../src/session/workspace.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { call, KEY, MODEL, serve } from "./endpoint.ts";
import { tempFolder } from "./folder.ts";

export const YES = async () => ({ allowed: true });
export const read = (path) => call("read_file", { path });
export const write = (path, content) => call("write_file", { path, content });
export const together = (...answers) => ({ calls: answers.flatMap(({ calls }) => calls) });
export const textOf = ({ body }) => body.messages.map(({ content }) => content ?? "").join("\n");

export const delegate = (task, agent = undefined) => call("delegate", { task, agent });

/** A script for each conversation, found by a word in its user's messages. The first that matches answers. */
export const cast = (scripts) => (body) => {
  const said = body.messages.flatMap(({ role, content }) => (role === "user" ? content : [])).join("\n");
  const [, script] = Object.entries(scripts).find(([word]) => said.includes(word));
  return script[body.messages.filter(({ role }) => role === "assistant").length];
};

/** A home that stands in for the user's until the test ends. */
export function tempHome(files = {}) {
  const home = tempFolder(files);
  vi.stubEnv("HOME", home.root);
  vi.stubEnv("REINS_HOME", home.path(".reins"));
  onTestFinished(() => void vi.unstubAllEnvs());
  return home;
}

/** A conversation in a workspace and a home of its own. `start` makes another one there, as a later run would. */
export async function bench(script, { files = {}, homeFiles = {}, config = "", facts = {}, ...first } = {}) {
  const home = tempHome({ ".reins/config.toml": config, ...homeFiles });
  const work = tempFolder(files);
  const endpoint = await serve(script, { facts });
  const env = {
    PATH: process.env.PATH,
    HOME: home.root,
    REINS_HOME: home.path(".reins"),
    REINS_BASE_URL: endpoint.url,
    REINS_API_KEY: KEY,
    REINS_MODEL: MODEL,
  };

  /** `open` says which conversation to begin in. The one that `it.open` moves to is what `say` then speaks to. */
  async function start({ approve, open: choice, ...options } = {}) {
    const events = [];
    const warnings = [];
    const asked = [];
    const ask = (request, signal) => {
      asked.push(request);
      return approve(request, signal);
    };
    const workspace = new Workspace(
      await loadSettings(options, env, work.root),
      ({ en }) => warnings.push(en),
      FEATURES,
    );
    onTestFinished(() => workspace.close());
    let current = null;
    function open(next) {
      const previous = current ?? undefined;
      current = workspace.open(next, { approve: approve && ask, previous });
      if (current === previous) return current;
      previous?.close();
      current.events.listen((event) => events.push(event));
      return current;
    }
    const conversation = open(choice);
    await workspace.load();
    const all = (type) => events.filter((event) => event.type === type);
    return {
      workspace,
      conversation,
      open,
      events,
      warnings,
      asked,
      all,
      say: (text = "Go.") => current.send({ text }),
      statuses: () => all("result").map(({ status }) => status),
      on: (type, act) => current.events.listen((event) => event.type === type && act(event)),
      addTool: (name, handler, more = {}) =>
        addTool(workspace.project, { name, description: name, handler, ...more }, "test"),
      fileOf: (id) => join(workspace.settings.store, "conversations", `${id}.jsonl`),
    };
  }
  return { home, work, endpoint, start, ...(await start(first)) };
}

/** Each request begins with the whole of the one before it. */
export function expectOnePrefix(requests) {
  for (const [i, { body }] of requests.slice(1).entries()) {
    const before = requests[i].body;
    expect(body.tools).toEqual(before.tools);
    expect(body.messages.slice(0, before.messages.length)).toEqual(before.messages);
  }
}

/** What the review of the whole conversation shows. */
export async function reviewed(conversation) {
  const { files } = await listChanges(conversation, "conversation");
  return {
    files: files.map(({ path, compare }) => ({ path, notes: compare().notes })),
    diff: files.flatMap((file) => file.compare().hunks.map(({ diff }) => diff)).join("\n"),
  };
}
