import { isCacheFile } from "../../snapshots/folders.ts";
import { listIgnoredByGit, listIgnoredInWorkspace } from "../../snapshots/git/ignored.ts";
import { findRepository } from "../../system/git/repository.ts";

const SOURCE =
  /\.([cm]?[jt]sx?|vue|svelte|astro|pyi?|go|rs|java|kts?|scala|groovy|cs|fs|vb|c|h|cc|cpp|hpp|rb|php|swift|dart|exs?|lua|sh)$/i;
const PROSE =
  /\.(md|markdown|rst|adoc)$|(^|\/)(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES|HISTORY)(\.txt)?$|(^|\/)docs?\/.*\.txt$/i;
const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|e2e|[^/]+\.Tests?)\//i;
const TEST_DATA = /(^|\/)(fixtures?|__fixtures__|testdata|__snapshots__|snapshots|golden)\//i;
const TEST_NAME = /(^|\/)(test_[^/]*|tests?|conftest|[^/]*([._-](test|spec|cy)s?|Tests?|IT))\.\w+$/;

export const isSource = (path: string): boolean => SOURCE.test(path);

/** Whether a file is only documentation. A text file among tests is not, because the tests may read it. */
export const isProse = (path: string): boolean =>
  PROSE.test(path) && !TEST_FOLDER.test(path) && !TEST_DATA.test(path) && !/requirements[^/]*$/.test(path);

export const isTestFile = (path: string): boolean => isSource(path) && (TEST_NAME.test(path) || TEST_FOLDER.test(path));

/** Whether a path is a test, or a file that only tests use. A folder's path must end in a slash. */
export const belongsToTests = (path: string): boolean =>
  isTestFile(path) || TEST_FOLDER.test(path) || (TEST_DATA.test(path) && !isSource(path));

/** Returns the given paths that git ignores. A tracked file is never ignored. */
export function findIgnored(paths: string[], workspace: string): Set<string> {
  const caches = paths.filter(isCacheFile);
  if (paths.length === caches.length || !findRepository(workspace)) return new Set(caches);
  return new Set([...caches, ...listIgnoredByGit(paths, workspace)]);
}

/** Returns the given paths that are not the user's work, so that a receipt does not count them. */
export const findUncounted = (paths: string[], workspace: string): Set<string> =>
  new Set([
    ...paths.filter(isCacheFile),
    ...listIgnoredInWorkspace(
      paths.filter((path) => !isCacheFile(path)),
      workspace,
    ),
  ]);
