import type { OptionWord, Vocabulary } from "./vocabulary.ts";

const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** Works both when it is sourced and as a file `_reins` on `fpath`. */
export function zshScript({ commands, options }: Vocabulary): string {
  const described = commands.map(({ name, note }) => quoted(note ? `${name}:${note}` : name));
  const afterCommands = commands
    .filter(({ choices }) => choices.length > 0)
    .map(({ name, choices }) => `    second:${name}) compadd ${choices.join(" ")} ;;`);
  return `#compdef reins

_reins() {
  local context state state_descr line
  local -A opt_args
  local -a names=(
    ${described.join("\n    ")}
  )
  _arguments -s -S \\
    ${options.flatMap(specsOf).map(quoted).join(" \\\n    ")} \\
    '1: :->first' '2: :->second' '*: :' && return
  # What follows these is a prompt.
  (( \${words[(I)(-p|--print|--)]} % CURRENT )) && return 1
  case $state:$line[1] in
    first:*) _describe command names ;;
${afterCommands.join("\n")}
    *) return 1 ;;
  esac
}

if [[ $funcstack[1] == _reins ]]; then
  _reins "$@"
else
  compdef _reins reins
fi`;
}

function specsOf({ name, short, note, repeats, takes, choices }: OptionWord): string[] {
  const value = {
    nothing: "",
    choice: `: :(${choices.join(" ")})`,
    folder: ": :_files -/",
    file: ": :_files",
    text: ": : ",
  }[takes];
  const long = value ? `--${name}=` : `--${name}`;
  const explained = note && `[${note.replace(/[[\]:\\]/g, "\\$&")}]`;
  const spellings = short ? [`-${short}`, long] : [long];
  return spellings.map((spelling) => `${repeats ? "*" : ""}${spelling}${explained}${value}`);
}
