import { quoteAlways } from "../../util/shell-words.ts";
import {
  type CommandWords,
  longestFirst,
  type OptionWord,
  patternForValueOptions,
  type Vocabulary,
} from "./vocabulary.ts";

/** Returns the zsh completion script. The script can be sourced, or saved as `_reins` in a folder on `fpath`. */
export function zshScript(vocabulary: Vocabulary): string {
  const options = longestFirst(vocabulary).map(
    (command) =>
      `    ${patternFor(command)}*) specs=(${command.options.flatMap(specsOf).map(quoteAlways).join(" ")}) ;;`,
  );
  const nextWords = vocabulary.commands
    .filter(({ next }) => next.length > 0)
    .map((command) => {
      const described = command.next.map(({ word, note }) => quoteAlways(note ? `${word}:${note}` : word));
      return `    ${patternFor(command)}) names=(${described.join(" ")}) ;;`;
    });
  return `#compdef reins

_reins() {
  local context state state_descr line word waiting= typed=
  local -A opt_args
  local -a specs names
  for word in "\${(@)words[2,CURRENT-1]}"; do
    if [[ -n $waiting ]]; then waiting=; continue; fi
    case $word in
      ${patternForValueOptions(vocabulary)}) waiting=1 ;;
      --) return 1 ;;
      -p|--print) typed+="-p " ;;
      -*) ;;
      *) typed+="$word " ;;
    esac
  done
  case $typed in
${options.join("\n")}
  esac
  _arguments -s -S $specs '*: :->operand' && return
  [[ $state == operand ]] || return 1
  case $typed in
${nextWords.join("\n")}
    *) return 1 ;;
  esac
  _describe command names
}

if [[ $funcstack[1] == _reins ]]; then
  _reins "$@"
else
  compdef _reins reins
fi`;
}

const patternFor = ({ name }: CommandWords): string => quoteAlways(name && `${name} `);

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
