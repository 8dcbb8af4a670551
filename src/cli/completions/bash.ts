import { longestFirst, type OptionWord, patternForValueOptions, spellingsOf, type Vocabulary } from "./vocabulary.ts";

/**
 * Returns the completion script. It works with bash 3.2, which macOS has, and does not need the bash-completion
 * package.
 */
export function bashScript(vocabulary: Vocabulary): string {
  const values = vocabulary.options
    .filter(({ takes }) => takes !== "nothing")
    .map((option) => `    ${spellingsOf(option).join("|")}) ${offerFor(option)}; return ;;`);
  const options = longestFirst(vocabulary).map(
    ({ name, options: own }) =>
      `      "${name && `${name} `}"*) _reins_offer -W "${own.flatMap(spellingsOf).join(" ")}" ;;`,
  );
  const nextWords = vocabulary.commands
    .filter(({ next }) => next.length > 0)
    .map(
      ({ name, next }) => `    "${name && `${name} `}") _reins_offer -W "${next.map(({ word }) => word).join(" ")}" ;;`,
    );
  return `_reins_offer() {
  local found
  while IFS= read -r found; do
    [[ $found ]] && COMPREPLY+=("$found")
  done <<< "$(compgen "$@" -- "$current")"
}

_reins_offer_paths() {
  # Where there is no compopt, listing files has the same effect.
  compopt -o filenames 2>/dev/null || compgen -f /dev/null/ >/dev/null
  _reins_offer "$1"
}

_reins() {
  local current=$2 waiting= words= word i
  COMPREPLY=()
  for ((i = 1; i < COMP_CWORD; i++)); do
    word=\${COMP_WORDS[i]}
    # Bash splits --mode=plan into three words.
    [[ $word == = ]] && continue
    if [[ $waiting ]]; then waiting=; continue; fi
    case $word in
      ${patternForValueOptions(vocabulary)}) waiting=$word ;;
      --) return ;;
      -p|--print) words="$words-p " ;;
      -*) ;;
      *) words="$words$word " ;;
    esac
  done
  case $waiting in
${values.join("\n")}
  esac
  if [[ $current == -* ]]; then
    case $words in
${options.join("\n")}
    esac
    return
  fi
  case $words in
${nextWords.join("\n")}
  esac
}

complete -F _reins reins`;
}

function offerFor({ takes, choices }: OptionWord): string {
  if (takes === "choice") return `_reins_offer -W "${choices.join(" ")}"`;
  if (takes === "folder") return "_reins_offer_paths -d";
  return takes === "file" ? "_reins_offer_paths -f" : ":";
}
