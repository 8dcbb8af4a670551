import { loadSettings } from "../../src/settings/settings.ts";
import { tempFolder } from "../support/folder.ts";

/** Loading settings makes no request, so these hosts are never contacted. */
export const MINE = "https://mine.test/v1";
export const THEIRS = "https://theirs.test/v1";

export const dotenv = (values) =>
  Object.entries(values)
    .map(([name, value]) => `${name}=${value}\n`)
    .join("");

/** A Reins home and a start folder that hold these files. */
export function setting({ home: homeFiles = {}, folder: folderFiles = {}, env = {} } = {}) {
  const home = tempFolder(homeFiles);
  const folder = tempFolder(folderFiles);
  const load = async (options = {}) => {
    const settings = await loadSettings(options, { REINS_HOME: home.root, ...env }, folder.root);
    const said = settings.warnings.map(({ en }) => en).join("\n");
    return { ...settings, endpoint: settings.connection.endpoint, said };
  };
  return { home, folder, load };
}
