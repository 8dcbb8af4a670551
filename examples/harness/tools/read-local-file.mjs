// Reins runs a read-only tool unasked and cannot see what it opens, so the tool must keep to its own limits.
import { readFile, realpath, stat } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import { json } from "node:stream/consumers";

try {
  const { path } = await json(process.stdin);
  // Real paths, because a link inside the workspace can lead out of it.
  const workspace = await realpath(process.env.REINS_WORKSPACE);
  const file = await realpath(resolve(workspace, path));
  const names = relative(workspace, file).split(sep);

  if (names[0] === "..") throw new Error(`${path} is outside the workspace.`);
  if (names.some((name) => name.startsWith("."))) throw new Error(`${path} is hidden, and may hold secrets.`);
  if (!(await stat(file)).isFile()) throw new Error(`${path} is not a file.`);
  process.stdout.write(await readFile(file));
} catch (error) {
  // An exit code other than 0 fails the call, and the model reads what was printed.
  console.error(error.message);
  process.exitCode = 1;
}
