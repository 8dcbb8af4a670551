import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * A wrapper around git, for when only a subfolder of the repository is writable. Git would move `HEAD`, fail to update the
 * files above, and still exit with 0. So a command that would have to change those files is refused before it starts.
 */
const SCRIPT = `#!/usr/bin/env bash
PATH=\${PATH//"\${0%/*}:"/}
options=()
while [[ $1 == -* ]]; do
  case $1 in -C | -c | --git-dir | --work-tree | --namespace) options+=("$1") && shift ;; esac
  options+=("$1") && shift
done
real() { git "\${options[@]}" "$@"; }
verb=$1
top=$(real rev-parse --show-toplevel 2>/dev/null)
[[ -z $top || -w $top ]] && verb=

above=(:/)
while IFS= read -r root; do
  [[ $root == "$top"/* ]] && above+=(":(top,exclude,literal)\${root#"$top"/}")
done <<<"$REINS_ROOTS"
same_above() { real diff --quiet "$@" -- "\${above[@]}" 2>/dev/null; }
targets_same_above() {
  for word in "$@"; do
    case $word in
      -) same_above HEAD '@{-1}' || return 1 ;;
      -f | --force | --hard | --discard-changes) same_above HEAD || return 1 ;;
      -[bBcCm] | -q[bBcC]) is_name=1 && continue ;;
      -*) ;;
      *) [[ $is_name ]] || same_above HEAD "$word" || { [[ -e $word ]] && ! real rev-parse -q --verify "$word" >/dev/null; } || return 1 ;;
    esac
    is_name=
  done
}
is_safe() {
  case "$verb $2" in
    "stash list" | "stash show" | "stash drop" | *" --abort" | *" --continue" | *" -h" | *" --help") ;;
    "stash pop" | "stash apply") same_above stash^ stash ;;
    "stash "*) same_above HEAD ;;
    "reset "*) [[ ! " $* " =~ " --"(hard|keep|merge)" " ]] || targets_same_above "\${@:2}" ;;
    "checkout "*) [[ " $* " == *" -- "?* ]] || targets_same_above "\${@:2}" ;;
    "switch "* | "merge "*) targets_same_above "\${@:2}" ;;
    "pull "* | "rebase "* | "cherry-pick "* | "revert "* | "am "* | "bisect "*) false ;;
  esac
}
is_safe "$@" && exec git "\${options[@]}" "$@"
echo "git $verb was not run, because it may change files outside the workspace. Read-only file system: '$top'" >&2
exit 1
`;

/**
 * Writes the script into `folder`, which is mounted at `inside`. Returns the variables that make commands use the
 * script.
 */
export function installGitGuard(folder: string, inside: string, path: string, roots: string[]): Record<string, string> {
  mkdirSync(join(folder, "bin"), { recursive: true });
  writeFileSync(join(folder, "bin/git"), SCRIPT, { mode: 0o755 });
  return { PATH: `${inside}/bin:${path}`, REINS_ROOTS: roots.join("\n") };
}
