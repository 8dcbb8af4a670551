/** What is known of a program, or of one of its subcommands. */
export interface Program {
  /**
   * The flags that are known to be harmless. `-abc` means the three flags `-a`, `-b` and `-c`. A suffix gives the
   * flag's value: `=` for text, `@` for a path, and `?` for optional text that must be attached to the flag.
   */
  flags?: string;
  /** The program's flags are words with one dash, as in `find -name`. */
  wordFlags?: true;
  /** For a program with too many flags to list: the flags that load other code, in addition to `LOADS_CODE`. */
  loads?: string;
  /**
   * What the operands are. By default they are paths. A `pattern` or a `name` is followed by paths. A `name` and each
   * of the `goals` select what runs, so they are part of the rule. A `command` is another command that this program
   * runs.
   */
  operands?: "text" | "none" | "onePath" | "pattern" | "name" | "goals" | "command";
  /** The pattern that the first operand must match. */
  first?: RegExp;
  /** The flags that make the program read folders recursively. An empty string means that it always does. */
  recursive?: string;
  /** The program only limits or times another command, so it is left out of the rule. */
  transparent?: true;
  /** The arguments after `--`, or after the name, are passed to the project's own code. */
  passesOn?: true;
  subcommands?: Record<string, Program>;
  /** Describes the program when it is run with no subcommand. */
  bare?: Program;
  /** If present, a word that is not a built-in subcommand is the name of a project script. */
  scripts?: Program;
}

const each = (names: string, program: Program): Record<string, Program> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, program]));

const OPEN: Program = { loads: "" };
const SED_ADDRESS = String.raw`(\d+|\$|/([^/\\]|\\.)*/)`;
const SED_COMMAND = String.raw`(${SED_ADDRESS}(,(${SED_ADDRESS}|\+\d+))?!?)?([pdq=]|s/([^/\\[]|\\.|\[[^/\]]+\])*/([^/\\]|\\.)*/[gip\d]*)`;
const GREP_FLAGS = `-nivwxclLoqsEFPHhIaz -A= -B= -C= -m= -e= -f@ --regexp= --line-number --ignore-case --invert-match --word-regexp
  --count --files-with-matches --only-matching --quiet --fixed-strings --extended-regexp --color --colour --no-filename
  --with-filename --context= --after-context= --before-context= --max-count= --line-buffered`;

export const READERS: Record<string, Program> = {
  ls: { flags: "-laAhRtrS1dFipGs --color --all --human-readable --group-directories-first" },
  cat: { flags: "-nbAvetsET --number" },
  ...each("head tail", { flags: "-qvfF -n= -c= --lines= --bytes=" }),
  wc: { flags: "-lwcmL --lines --words --bytes --chars" },
  ...each("grep egrep fgrep", {
    flags: `${GREP_FLAGS} -rR --recursive --include= --exclude= --exclude-dir=`,
    operands: "pattern",
    recursive: "-r -R --recursive",
  }),
  rg: {
    flags: `-nNivwxcloqsSFPHIU -A= -B= -C= -m= -M= -e= -f@ -g= -t= -T= --glob= --type= --type-not= --regexp= --line-number
      --ignore-case --smart-case --word-regexp --count --files --files-with-matches --only-matching --fixed-strings
      --no-heading --heading --color= --context= --max-count= --max-depth= --multiline --sort= --json`,
    operands: "pattern",
    recursive: "",
  },
  find: {
    flags: `-name= -iname= -path= -ipath= -regex= -type= -maxdepth= -mindepth= -size= -mtime= -mmin= -perm= -newer@ -printf=
      -not -o -or -a -and -prune -print -print0 -empty -ls -executable`,
    wordFlags: true,
  },
  sed: { flags: "-nEr --quiet", operands: "pattern", first: new RegExp(`^${SED_COMMAND}(; *${SED_COMMAND})*;?$`) },
  tree: { flags: "-adfF -L= -I= -P= --dirsfirst --gitignore --noreport" },
  sort: { flags: "-nrufhVbs -k= -t=" },
  uniq: { flags: "-cdui", operands: "onePath" },
  cut: { flags: "-s -d= -f= -c= -b=" },
  nl: { flags: "-b= -w= -v=" },
  od: { flags: "-cbx -A= -t= -N=" },
  jq: { flags: "-rcSesM --raw-output --compact-output", operands: "pattern" },
  diff: { flags: "-urqwbBNiy -U= --brief --unified --color", recursive: "" },
  du: { flags: "-shack -d= --max-depth=" },
  stat: { flags: "-c= --format=" },
  test: { flags: "-efdsrwxLzn" },
  ...each("file cmp tac realpath sha256sum md5sum", { flags: "" }),
  tr: { flags: "-dsc", operands: "text" },
  echo: { flags: "-neE", operands: "text" },
  ...each("printf sleep seq which basename dirname", { flags: "", operands: "text" }),
  ...each("pwd true false whoami nproc", { flags: "", operands: "none" }),
  uname: { flags: "-asrm", operands: "none" },
  date: { flags: "-uR -I?", operands: "text", first: /^\+/ },
};

const DIFF_FLAGS = `-pwbzsR -U? -M? -S= -G= --stat --numstat --shortstat --name-only --name-status --summary --cached --staged
  --color --no-color --word-diff --color-words --unified --diff-filter --check --quiet --exit-code --patch --no-patch
  --ignore-all-space --no-ext-diff --find-renames --merge-base`;
const LOG_FLAGS = `${DIFF_FLAGS} -i -n= -L= --oneline --graph --decorate --no-decorate --all --format --pretty --abbrev-commit
  --since= --until= --after= --before= --author= --grep= --max-count= --skip= --date= --follow --reverse --merges --no-merges
  --first-parent --count`;
const STASH_PUSH: Program = { flags: "-uqk -m= --include-untracked --quiet --keep-index --message=" };

const GIT: Program = {
  flags: "-C@ -P --no-pager --no-optional-locks",
  subcommands: {
    status: { flags: "-sbvz -u? --short --branch --porcelain --untracked-files --ignored" },
    diff: { flags: DIFF_FLAGS },
    ...each("log show rev-list", { flags: LOG_FLAGS }),
    shortlog: { flags: "-sne --all --since= --no-merges" },
    blame: { flags: "-wsle -L= --date= --porcelain" },
    grep: { flags: GREP_FLAGS, operands: "pattern" },
    "ls-files": { flags: "-mocdsz --others --modified --cached --deleted --exclude-standard --error-unmatch" },
    "rev-parse": { flags: "-q --short --abbrev-ref --show-toplevel --verify --is-inside-work-tree" },
    describe: { flags: "--tags --always --dirty --abbrev" },
    ...each("merge-base check-ignore", { flags: "-v" }),
    branch: { flags: "-arv --all --list --show-current --merged --no-merged --sort=", operands: "none" },
    tag: { flags: "-l --list --sort=", operands: "none" },
    remote: { flags: "-v", operands: "none" },
    add: { flags: "-AuvnN --all --update" },
    commit: { flags: "-aqs -m= -F@ --all --quiet --signoff --message= --file@ --allow-empty" },
    switch: { flags: "-q -c= --create=" },
    stash: {
      bare: STASH_PUSH,
      subcommands: {
        push: STASH_PUSH,
        ...each("list show", { flags: DIFF_FLAGS }),
        ...each("pop apply", { flags: "-q" }),
      },
    },
  },
};

const NPM_FLAGS =
  "-s -w= --silent --quiet --if-present --workspace= --workspaces --loglevel= --no-color --color --json";
const NPM_SCRIPT: Program = { flags: NPM_FLAGS, passesOn: true };
const PACKAGE_RUNNER: Program = { flags: "-y --yes --no --no-install --quiet -q", operands: "command" };
const NAMED_SCRIPT: Program = { ...OPEN, operands: "name" };

const JAVASCRIPT: Record<string, Program> = {
  npm: {
    flags: `${NPM_FLAGS} --prefix@`,
    subcommands: {
      ...each("test start", NPM_SCRIPT),
      run: { ...NPM_SCRIPT, operands: "name" },
      ...each("ls list why explain outdated", { flags: `${NPM_FLAGS} -a --all --depth=`, operands: "text" }),
      exec: PACKAGE_RUNNER,
    },
  },
  ...each("pnpm yarn bun", {
    flags: "-rs -F= -C@ --filter= --recursive --silent",
    subcommands: { run: NAMED_SCRIPT, exec: PACKAGE_RUNNER },
    scripts: OPEN,
  }),
  ...each("npx bunx", PACKAGE_RUNNER),
  ...each("tsc vue-tsc", OPEN),
  ...each("vitest jest eslint prettier ava tap webpack rollup", { loads: "-c" }),
  mocha: { loads: "-r -n -u --file --ui" },
  ...each("biome vite next playwright", { loads: "-c", operands: "name" }),
};

const PYTHON_RUNNER: Program = {
  flags: "-q --quiet --frozen --locked --offline --no-sync",
  subcommands: { run: { flags: "-q --quiet --frozen --locked --offline --no-sync", operands: "command" } },
};
const PYTHON: Record<string, Program> = {
  pytest: { loads: "-p -c -o --override-ini --pdbcls --pyargs --basetemp --pastebin --tx" },
  ...each("unittest mypy pyright black isort flake8 py_compile compileall json.tool", OPEN),
  pylint: { loads: "--init-hook --rcfile" },
  ruff: { ...OPEN, operands: "name" },
  ...each("uv poetry pipenv pdm", PYTHON_RUNNER),
  ...each("pip pip3", { subcommands: each("list show freeze check", { flags: "--format=", operands: "text" }) }),
};

const GO_BUILD: Program = {
  flags: `-v -x -race -cover -short -failfast -json -benchmem -trimpath -m -run= -skip= -bench= -benchtime= -count= -timeout= -tags=
    -p= -parallel= -covermode= -coverprofile@ -o@`,
  wordFlags: true,
};
const CARGO_FLAGS = "-qv --quiet --verbose --offline --locked --frozen --color=";
const CARGO_BUILD: Program = {
  flags: `${CARGO_FLAGS} -r -p= -j= -F= --package= --release --workspace --all --all-targets --all-features --no-default-features
    --features= --lib --bins --bin= --tests --test= --doc --examples --example= --no-run --no-fail-fast --no-deps --check
    --message-format= --manifest-path@`,
  passesOn: true,
};
const MAVEN_PROPERTIES = "test it.test skipTests skipITs failIfNoTests surefire.failIfNoSpecifiedTests maven.test.skip";

const COMPILED: Record<string, Program> = {
  go: { wordFlags: true, subcommands: each("build test vet fmt list doc", GO_BUILD) },
  gofmt: { flags: "-ldsw" },
  cargo: { flags: CARGO_FLAGS, subcommands: each("build check test clippy fmt doc bench run tree", CARGO_BUILD) },
  ...each("mvn mvnw", {
    flags: `-o -q -B -e -X -am -ntp -fae -pl= -T= --offline --quiet --batch-mode --no-transfer-progress
      ${MAVEN_PROPERTIES.replace(/\S+/g, "-D$&")}`,
    wordFlags: true,
    operands: "goals",
  }),
  ...each("gradle gradlew", {
    flags:
      "-qis -x= --offline --quiet --info --stacktrace --continue --no-daemon --rerun --rerun-tasks --console= --tests=",
    operands: "goals",
  }),
  dotnet: {
    subcommands: each("build test format", {
      flags:
        "-c= -v= -f= --configuration= --verbosity= --framework= --filter= --no-build --no-restore --nologo --verify-no-changes",
    }),
  },
  make: { flags: "-skBn -j? -C@ --jobs --silent --keep-going --dry-run --no-print-directory", operands: "goals" },
};

const OTHERS: Record<string, Program> = {
  mkdir: { flags: "-pv --parents" },
  touch: { flags: "" },
  timeout: { flags: "-k= -s= --foreground", operands: "command", first: /^[\d.]+[smhd]?$/, transparent: true },
  ...each("env time", { flags: "", operands: "command", transparent: true }),
  nice: { flags: "-n=", operands: "command", transparent: true },
  bundle: { subcommands: { exec: { flags: "", operands: "command" } } },
  docker: { subcommands: each("ps images", { flags: "-aq --all --format=", operands: "text" }) },
  // These programs get only exact rules, because their arguments decide what is destroyed or where data is sent.
  ...each(
    `rm rmdir mv cp ln tee tar zip unzip chmod chown kill pkill killall export alias trap less xargs watch nohup exec command curl
    wget ssh scp sftp rsync nc gh glab aws gcloud az kubectl helm psql mysql sqlite3 redis-cli mongosh uvx pipx`,
    { subcommands: {} },
  ),
};

/**
 * A flag or subcommand that is not listed for one of these programs can be allowed only by a rule for the exact
 * command.
 */
export const PROGRAMS = new Map(
  Object.entries({ ...READERS, git: GIT, ...JAVASCRIPT, ...PYTHON, ...COMPILED, ...OTHERS }),
);

/** Maps other spellings of a command to its standard spelling. */
export const SYNONYMS = new Map([
  ["npm run test", "npm test"],
  ["npm run start", "npm start"],
  ["npm list", "npm ls"],
  ["pnpm run test", "pnpm test"],
  ["yarn run test", "yarn test"],
  ["git stash push", "git stash"],
]);

/** In any program, a flag whose name contains one of these words is assumed to load other code or packages. */
export const LOADS_CODE =
  /^--?(?!no-)[\w-]*?(config|require|import(?!s|-mode)|loader|exec|eval|plugin|preload|script|shell|command|cmd|setup|teardown|runner|transform|resolver|preset|rulesdir|parser|processor|sequencer|hook|inspect|options|registry|index|with(?![a-z])|package|install|python|interpreter|linker|program|codegen)/i;

/** These flags select a built-in component if their value is a plain word, and otherwise load a code file. */
export const MAY_LOAD_CODE = /^(--(reporters?|format|formatter|env|environment|pool)|-[Rf])$/;

/** Subcommands and goals whose arguments decide what is installed, run, sent or destroyed. */
export const OPEN_ENDED =
  /^(i|in|install|add|ci|get|up|update|upgrade|remove|rm|un|uninstall|link|create|init|new|run|exec|eval|x|dlx|node|sh|bash|shell|repl|ssh|push|pull|fetch|clone|publish|deploy|login|config|set|global|workspaces?|plugin|delete|destroy|drop|reset|purge|prune|apply)$/;

/** Variables that tune a run, and cannot change which code runs. */
export const HARMLESS_VARIABLES = new Set(
  `CI NODE_ENV APP_ENV RAILS_ENV DEBUG VERBOSE LOG_LEVEL PORT TZ LANG LC_ALL TERM COLUMNS NO_COLOR FORCE_COLOR CLICOLOR
  NODE_NO_WARNINGS NODE_DEBUG RUST_BACKTRACE RUST_LOG RUST_TEST_THREADS CARGO_TERM_COLOR PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE
  PYTHONHASHSEED PYTHONUTF8 PYTHONIOENCODING CGO_ENABLED GOOS GOARCH GOMAXPROCS DOTNET_NOLOGO DOTNET_CLI_TELEMETRY_OPTOUT`.split(
    /\s+/,
  ),
);
