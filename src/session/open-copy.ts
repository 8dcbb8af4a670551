import { existsSync } from "node:fs";
import { join } from "node:path";
import { CopyView } from "../sandbox/copy-view.ts";
import { readable } from "../snapshots/change.ts";
import { Copy } from "../snapshots/copies/copy.ts";
import { texts } from "../snapshots/copies/texts.ts";
import type { CopyPlace } from "../util/copy-paths.ts";
import { phraseOf, UserError } from "../util/phrase.ts";
import type { Project } from "./project.ts";

/** A copy that a checkout works in. It cannot be removed until it is closed. */
export class OpenCopy {
  readonly files: Copy;
  readonly view: CopyView;
  readonly #release: () => void;
  #filling?: Promise<void>;

  constructor(
    place: CopyPlace,
    private readonly project: Pick<Project, "processes" | "warnOnce">,
  ) {
    const files = Copy.read(place);
    if (!files) throw new UserError(texts.noSuchCopy(place.name, []), 2);
    this.files = files;
    this.view = new CopyView(files, project.processes, () => this.fill());
    this.#release = files.hold();
  }

  /** Starts copying the installed packages, and warns if paths will still lead to the original. */
  async prepare(): Promise<void> {
    const { originTop, record } = this.files;
    this.fill().catch((error) => this.project.warnOnce(phraseOf(error)));
    if (await this.view.check()) return;
    const folders = record.toolFolders.map(readable);
    const environment = folders.find((folder) => existsSync(join(originTop, folder, "pyvenv.cfg")));
    this.project.warnOnce(texts.leadsToOriginal(originTop, environment));
  }

  /** Settles once the copy is complete. Whatever uses its files waits for this. */
  fill(): Promise<void> {
    this.#filling = this.files.fill().then((unreadable) => {
      if (unreadable[0]) this.project.warnOnce(texts.unreadable(unreadable.length, unreadable[0]));
    });
    return this.#filling;
  }

  /** It waits for the packages, because those copied in a later run might no longer be the same. */
  async close(): Promise<void> {
    await Promise.allSettled([this.#filling]);
    this.#release();
  }
}
