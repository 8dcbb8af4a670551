/** The audit constant and the system call numbers of each CPU architecture. */
const PROCESSORS: Partial<Record<string, { audit: number; socket: number; socketpair: number }>> = {
  x64: { audit: 0xc000003e, socket: 41, socketpair: 53 },
  arm64: { audit: 0xc00000b7, socket: 198, socketpair: 199 },
};
const IO_URING_SETUP = 425;
const X32_CALLS = 0x40000000;
const FAMILY = { inet: 2, inet6: 10, netlink: 16 };
const DATAGRAM = 2;

/** Offsets in `struct seccomp_data`. */
const FIELD = { call: 0, processor: 4, first: 16, second: 24 };
const CODE = { load: 0x20, ifEqual: 0x15, ifAtLeast: 0x35, ifAnyBit: 0x45, return: 0x06 };
const VERDICT = { allow: 0x7fff0000, deny: 0x00050001 };

type Label = "pair" | "allow" | "deny";
type Instruction = { code: number; value: number; label?: Label; yes?: Label; no?: Label };

/**
 * A seccomp program under which a command can open only sockets that its private network confines. A read-only mount
 * does not stop a connection to a Unix socket. Undefined for a processor whose calls are not known.
 */
export function socketFilter(arch: string = process.arch): Buffer | undefined {
  const processor = PROCESSORS[arch];
  if (!processor) return undefined;
  return assemble([
    { code: CODE.load, value: FIELD.processor },
    { code: CODE.ifEqual, value: processor.audit, no: "deny" },
    { code: CODE.load, value: FIELD.call },
    { code: CODE.ifAtLeast, value: X32_CALLS, yes: "deny" },
    // io_uring is denied, because its requests would bypass this filter.
    { code: CODE.ifEqual, value: IO_URING_SETUP, yes: "deny" },
    { code: CODE.ifEqual, value: processor.socketpair, yes: "pair" },
    { code: CODE.ifEqual, value: processor.socket, no: "allow" },
    { code: CODE.load, value: FIELD.first },
    { code: CODE.ifEqual, value: FAMILY.inet, yes: "allow" },
    { code: CODE.ifEqual, value: FAMILY.inet6, yes: "allow" },
    { code: CODE.ifEqual, value: FAMILY.netlink, yes: "allow", no: "deny" },
    // Check the type of a socket pair too, because one end of a datagram pair can send to any path.
    { label: "pair", code: CODE.load, value: FIELD.second },
    { code: CODE.ifAnyBit, value: DATAGRAM, yes: "deny" },
    { label: "allow", code: CODE.return, value: VERDICT.allow },
    { label: "deny", code: CODE.return, value: VERDICT.deny },
  ]);
}

function assemble(program: Instruction[]): Buffer {
  const bytes = Buffer.alloc(program.length * 8);
  for (const [index, { code, value, yes, no }] of program.entries()) {
    const jump = (to?: Label): number => (to ? program.findIndex(({ label }) => label === to) - index - 1 : 0);
    bytes.writeUInt16LE(code, index * 8);
    bytes.writeUInt8(jump(yes), index * 8 + 2);
    bytes.writeUInt8(jump(no), index * 8 + 3);
    bytes.writeUInt32LE(value, index * 8 + 4);
  }
  return bytes;
}
