// Preloaded, it makes pipes pass for a terminal, types SMOKE_KEYS, and leaves once SMOKE_UNTIL is on the screen.
const { PassThrough } = require("node:stream");

const keys = Object.assign(new PassThrough(), { isTTY: true, setRawMode: () => keys, ref() {}, unref() {} });
Object.defineProperty(process, "stdin", { value: keys });

let shown = false;
// Like a real keyboard, this also keeps the program alive.
setInterval(() => shown && keys.write("\x04"), 500);

const untyped = [process.env.SMOKE_KEYS];
const write = process.stdout.write.bind(process.stdout);
Object.assign(process.stdout, {
  isTTY: true,
  columns: 110,
  rows: 16,
  write(text, ...rest) {
    if (String(text).includes("Ask anything")) keys.write(untyped.shift() ?? "");
    shown ||= String(text).includes(process.env.SMOKE_UNTIL);
    return write(text, ...rest);
  },
});
