import type { OptionWord, Vocabulary } from "./vocabulary.ts";

const quoted = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;

export function fishScript({ commands, options }: Vocabulary): string {
  const specs = options.map(({ name, short, takes }) =>
    quoted(`${short ? `${short}/` : ""}${name}${takes === "nothing" ? "" : "=+"}`),
  );
  const forCommands = commands.flatMap(({ name, note, choices }) => [
    `-n __reins_follows -a ${name} -d ${quoted(note)}`,
    ...(choices.length > 0 ? [`-n '__reins_follows ${name}' -a '${choices.join(" ")}'`] : []),
  ]);
  const rules = ["-f", ...forCommands, ...options.map(ruleFor)];
  return `# Whether the words so far, options aside, are these.
function __reins_follows
    set -l wanted "$argv"
    set -l typed (commandline -opc)[2..]
    contains -- -- $typed; and return 1
    argparse ${specs.join(" ")} -- $typed 2>/dev/null; or return 1
    not set -q _flag_print; and test "$argv" = "$wanted"
end

${rules.map((rule) => `complete -c reins ${rule}`).join("\n")}`;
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
