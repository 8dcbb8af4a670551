import { parse } from "smol-toml";

export { TomlError } from "smol-toml";

/**
 * Parses TOML after converting CRLF to LF. Otherwise a multi-line string would keep its CRs, which break shell
 * commands.
 */
export const parseToml = (source: string): unknown => parse(source.replaceAll("\r\n", "\n"));
