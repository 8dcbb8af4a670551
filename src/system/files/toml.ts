import { parse } from "smol-toml";

export { TomlError } from "smol-toml";

/** The parser keeps line ends in a multi-line string, where a shell would take the CR as part of a word. */
export const parseToml = (source: string): unknown => parse(source.replaceAll("\r\n", "\n"));
