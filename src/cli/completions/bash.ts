import type { OptionWord, Vocabulary } from "./vocabulary.ts";

const spellingsOf = ({ name, short }: OptionWord): string[] => (short ? [`-${short}`, `--${name}`] : [`--${name}`]);

/** Written for bash 3.2, which macOS has, and without the bash-completion package. */
export function bashScript({ commands, options }: Vocabulary): string {
  const withValues = options.filter(({ takes }) => takes !== "nothing");
  const values = withValues.map((option) => `    ${spellingsOf(option).join("|")}) ${offerFor(option)}; return ;;`);
  const afterCommands = commands
    .filter(({ choices }) => choices.length > 0)
    .map(({ name, choices }) => `    " ${name}") _reins_offer -W "${choices.join(" ")}" ;;`);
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
      ${withValues.flatMap(spellingsOf).join("|")}) waiting=$word ;;
      --) return ;;
      -p|--print) words="$words -p" ;;
      -*) ;;
      *) words="$words $word" ;;
    esac
  done
  case $waiting in
${values.join("\n")}
  esac
  if [[ $current == -* ]]; then
    _reins_offer -W "${options.flatMap(spellingsOf).join(" ")}"
    return
  fi
  case $words in
    "") _reins_offer -W "${commands.map(({ name }) => name).join(" ")}" ;;
${afterCommands.join("\n")}
  esac
}

complete -F _reins reins`;
}

function offerFor({ takes, choices }: OptionWord): string {
  if (takes === "choice") return `_reins_offer -W "${choices.join(" ")}"`;
  if (takes === "folder") return "_reins_offer_paths -d";
  return takes === "file" ? "_reins_offer_paths -f" : ":";
}
