import { resolve } from "node:path";
import type { Stage } from "../../core/gate.ts";
import type { Effect } from "../../core/tool.ts";
import { kindOf } from "../../extensions/guidance/reader.ts";
import type { ConversationLog } from "../conversation-log.ts";
import type { Services } from "../services.ts";
import { pathsNamedBy } from "./snapshots.ts";

export interface FolderInstructions extends Stage {
  /** For a path that comes up in another way than by a call. */
  visit(path: string): Promise<void>;
  /** Tells the model what has come up since the last time. Nothing may stand between the results of one reply. */
  tell(): void;
}

/** Brings a folder's own instructions and skills, and the rules for certain files, when the model first works there. */
export function folderInstructionsStage(
  { instructions, settings: { workspace } }: Services,
  conversationLog: ConversationLog,
): FolderInstructions {
  const pending = new Set<string>();
  const visit = async (path: string): Promise<void> => {
    for (const block of await instructions.blocksFor(resolve(workspace, path))) pending.add(block);
  };
  return {
    visit,
    async around({ parts }, run) {
      const outcome = await run();
      for (const path of parts.flatMap(({ effect }) => pathsOf(effect, workspace))) await visit(path);
      return outcome;
    },
    tell() {
      const { log, history } = conversationLog;
      // The history is the record of what was said, so what an undo or a compaction took out of it comes again.
      const isKnown = (block: string): boolean =>
        history.entries.some(({ message }) => message.role === "user" && message.text.includes(`${block}\n`));
      const news = log.mask([...pending]).filter((block) => !isKnown(block));
      pending.clear();
      if (news.length === 0) return;
      const intro = "You now work where these apply too. The nearest instructions win over the project's.";
      log.append({ type: "note", text: [intro, ...news].join("\n\n") });
    },
  };
}

function pathsOf(effect: Effect, workspace: string): string[] {
  if (effect.kind === "read" || effect.kind === "write") return [effect.path];
  if (effect.kind !== "command") return [];
  return [effect.folder ?? workspace, ...pathsNamedBy(effect, workspace).filter(kindOf)];
}
