import fc from "fast-check";
import { expect, test } from "vitest";
import { hashIn } from "../../src/snapshots/change.ts";
import { recoverChanges } from "../../src/snapshots/recovery.ts";
import { bench, gitStateOf, keepOpen, REPOSITORY, WATCHING } from "./bench.ts";

const LINES = Array.from({ length: 12 }, (_, i) => `line ${i}\n`).join("");
/** Too large for the store, so it is only listed. */
const BIG = "the only copy\n".repeat(160_000);
const FILES = {
  a: LINES,
  "d/b": LINES,
  ".env": LINES,
  ".gitignore": ".env\nbig*\nnode_modules\nlog\nnotes\nlater\n",
  big: BIG,
  notes: LINES,
  log: "",
  "node_modules/p": "1",
};

const name = fc.constantFrom("a", "d/b", ".env", "e/b", "c");
const operation = fc.oneof(
  fc.tuple(name, fc.nat(11)).map(([file, line]) => `sed -i 's/^line ${line}$/model/' ${file}`),
  fc.tuple(name, name).map(([from, to]) => `mv -T ${from} ${to}`),
  name.map((file) => `rm ${file}`),
  name.map((file) => `echo made > ${file}`),
  name.map((file) => `gzip -f ${file}`),
  fc.constantFrom(
    "mv -T d e",
    "gzip -1 big",
    "mv big big2",
    "gzip -1 -k big",
    "rm big",
    "echo 2 > node_modules/p",
    "touch node_modules/q",
  ),
  fc.constantFrom(
    "git add -A",
    "git commit -qam step",
    "git stash -q",
    "git switch -qc other",
    "git branch -D old",
    "git reset -q --hard",
  ),
);
const step = fc.record({
  operations: fc.array(operation, { minLength: 1, maxLength: 3 }),
  killed: fc.nat(3).map((n) => n === 0),
  userEdit: fc.option(fc.tuple(name, fc.nat(11)), { freq: 2 }),
  /** What others do while the command runs. */
  userSaves: fc.boolean(),
  /** The user writes to a file that the operations may later overwrite. */
  userAppends: fc.boolean(),
  programWrites: fc.boolean(),
});

const withoutGit = (tree) =>
  Object.fromEntries(
    Object.entries(tree)
      .filter(([path]) => !path.startsWith("/.git/") && path !== "/log")
      .map(([path, what]) => [path, what.slice(0, 999)]),
  );

/** The next run finds the command's intent, and nothing more. */
async function runKilled(it, work) {
  const later = bench({}, { ...it, capMb: 16, watchLimits: it.options.watchLimits });
  const step = later.step({ report() {} });
  await later.recorder.aroundCommand(step, async () => {
    await work();
    const open = it.store.steps.open().find(({ conversation }) => conversation === step.conversation);
    it.reports.push(await recoverChanges({ ...open, aliveUntil: Infinity }, it.options));
  });
  await later.recorder.settled;
}

/** Makes only the first of the planned changes, as a kill would, and then finishes as the next run does. */
function undoKilled(it, share) {
  const plan = it.restorer.plan(it.steps());
  const firstRun = plan.changes.findIndex(({ from }) => (from === undefined) !== (plan.changes[0].from === undefined));
  const count = Math.floor((firstRun < 0 ? plan.changes.length : firstRun) * share);
  it.apply({ ...plan, changes: plan.changes.slice(0, count).filter(({ after }) => after !== "") });
  for (const [id, path] of plan.disk.sources)
    if (!it.store.objects.isIntact(id)) it.store.capture(plan.disk.placeOf(path));
  for (const bytes of plan.made.values()) it.store.objects.put(bytes);
  const id = { conversation: "killed", seq: 1 };
  const done = it.restorer.resume({ ...id, record: it.store.saveRecord(plan.changes), runsDone: 0, left: plan.left });
  it.store.steps.end(id);
  return done;
}

test.runIf(process.platform === "linux").each(Object.entries(WATCHING))(
  "undo keeps its four laws beside a second writer and a running program, with watching %s",
  async (_, watchLimits) => {
    const steps = fc.array(step, { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(steps, fc.option(fc.nat(10), { freq: 2 }), async (turn, killUndoAt) => {
      const it = bench(FILES, { capMb: 16, watchLimits });
      const { sh, tree } = it;
      sh(`${REPOSITORY.replace("-b main", "-b main --template=")}; git branch old`);
      const start = { files: withoutGit(tree()), git: gitStateOf(sh) };
      const writeToLog = await keepOpen(it.folder.path("log"));
      let logged = "";
      let edited = false;
      const appended = [];
      for (const [n, { operations, killed, userEdit, userSaves, userAppends, programWrites }] of turn.entries()) {
        const line = operations.map((each) => `${each} || true`).join("; ");
        const work = async () => {
          sh(line);
          if (userSaves) sh(`sed -i 's/^line ${n}$/saved-${n}/' notes`);
          if (userAppends && !killed && it.folder.has("a")) {
            sh(`echo appended-${n} >> a`);
            appended.push(`appended-${n}`);
          }
          if (programWrites) await writeToLog(`step ${n}`);
          if (programWrites) logged += `step ${n}\n`;
        };
        await (killed ? runKilled(it, work) : it.command(work));
        if (!userEdit) continue;
        const [file, number] = userEdit;
        sh(`! grep -qs '^line ${number}$' ${file} || sed -i 's/^line ${number}$/user-${n}/' ${file}`);
        edited = true;
      }
      const usersLines = () => sh("grep -rhs --exclude-dir=.git --exclude='*.gz' ^user- . | sort -u || true");
      const holdsBig = () => sh("zcat -fq big* 2>/dev/null | head -c 13 || true") === "the only copy";
      const end = { files: withoutGit(tree()), git: gitStateOf(sh), usersLines: usersLines(), holdsBig: holdsBig() };
      const notes = it.folder.text("notes");
      const commits = sh("git rev-list --all").trim().split("\n");

      // The fourth law: what was saved during a command is still in a file, or is among the versions that undo saves.
      const versions = it.restorer
        .plan(it.steps())
        .overwritten.map(({ after }) => it.store.objects.read(hashIn(after)));
      const recoverable = versions.join("") + sh("grep -rhs --exclude-dir=.git ^appended- . || true");
      for (const line of appended) expect(recoverable).toContain(line);

      const undone = killUndoAt === null ? it.undo() : undoKilled(it, killUndoAt / 10);
      // The first law.
      expect(usersLines().split("\n")).toEqual(expect.arrayContaining(end.usersLines.split("\n")));
      expect(holdsBig() || !end.holdsBig).toBe(true);
      // The second: with nothing named, all is back but for the user's own lines.
      const left = undone.left.filter(({ path }) => path !== "log");
      if (left.length === 0 && !edited) expect({ files: withoutGit(tree()), git: gitStateOf(sh) }).toEqual(start);
      if (left.length === 0) {
        expect(Object.keys(withoutGit(tree()))).toEqual(Object.keys(start.files));
        expect(sh("grep -rs --exclude-dir=.git -e ^model -e ^made . || true")).toBe("");
      }
      // The third: all can be undone, the large file too, but for installed packages and what a kill or a later edit prevents.
      if (!edited && !turn.some(({ killed }) => killed))
        expect(left.filter(({ why }) => why !== "toolFolder")).toEqual([]);
      // The fourth: the running program loses no line, and no commit is out of reach.
      await writeToLog("after");
      writeToLog.stop();
      expect(it.folder.text("log")).toBe(`${logged}after\n`);
      expect(sh("git rev-list --all --reflog").split("\n")).toEqual(expect.arrayContaining(commits));
      // And whatever undo removed or overwrote, redo brings back, also after later work.
      await it.command("echo later >> notes");
      expect(it.redo(undone).kept).toEqual([]);
      const merged = end.files["/notes"].replace(notes, `${notes}later\n`);
      expect([withoutGit(tree()), gitStateOf(sh)]).toEqual([{ ...end.files, "/notes": merged }, end.git]);
    });
    await fc.assert(property, { numRuns: Number(process.env.TEST_RUNS ?? 16) });
  },
  600_000,
);
