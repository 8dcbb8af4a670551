import { longestFirst, type OptionWord, type Vocabulary } from "./vocabulary.ts";

const quoted = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;

export function fishScript(vocabulary: Vocabulary): string {
  const specs = vocabulary.options.map(({ name, short, takes }) =>
    quoted(`${short ? `${short}/` : ""}${name}${takes === "nothing" ? "" : "=+"}`),
  );
  const names = longestFirst(vocabulary).flatMap(({ name }) => (name ? quoted(name) : []));
  const rules = vocabulary.commands.flatMap(({ name, next, options }) => [
    ...next.map(({ word, note }) => `-n '__reins_follows ${name}' -a ${word} -d ${quoted(note)}`),
    ...options.map((option) => `-n '__reins_runs ${name}' ${ruleFor(option)}`),
  ]);
  return `# The words so far, without the options. Fails if what follows is a prompt.
function __reins_words
    set -l typed (commandline -opc)[2..]
    contains -- -- $typed; and return 1
    # The last option may still lack its value.
    argparse ${specs.join(" ")} -- $typed _ 2>/dev/null; or return 1
    set -q _flag_print; and not contains -- "$argv[1]" ${names.join(" ")}; and return 1
    test "$argv[-1]" = _; and set -e argv[-1]
    echo "$argv"
end

# Whether the words so far are exactly these.
function __reins_follows
    set -l typed (__reins_words); or return 1
    test "$typed" = "$argv"
end

# Whether the words so far call this command.
function __reins_runs
    set -l typed (__reins_words)
    for name in ${names.join(" ")}
        if string match -q -- "$name *" "$typed "
            test "$name" = "$argv"
            return
        end
    end
    test -z "$argv"
end

${["-f", ...rules].map((rule) => `complete -c reins ${rule}`).join("\n")}`;
}

function ruleFor({ name, short, note, takes, choices }: OptionWord): string {
  const value = {
    nothing: "",
    choice: ` -x -a '${choices.join(" ")}'`,
    folder: " -x -a '(__fish_complete_directories)'",
    file: " -r -F",
    text: " -x",
  }[takes];
  return `${short ? `-s ${short} ` : ""}-l ${name}${value} -d ${quoted(note)}`;
}
