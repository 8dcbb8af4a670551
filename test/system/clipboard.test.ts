import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { readClipboardImage } from "../../src/system/desktop/clipboard.ts";
import { tempFolder } from "../support/folder.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const BYTES = Buffer.from(PNG, "base64");

/** An environment in which the only program is a stand-in that prints `output`. */
function withProgram(name, output) {
  const folder = tempFolder({ output, [name]: '#!/bin/sh\nexec /bin/cat "$PATH/output"' });
  chmodSync(folder.path(name), 0o755);
  return { PATH: folder.root };
}

test.each([
  ["darwin", "osascript", `«data PNGf${BYTES.toString("hex").toUpperCase()}»\n`, {}],
  ["win32", "powershell.exe", `${PNG}\r\n`, {}],
  ["linux", "powershell.exe", `${PNG}\r\n`, { WSL_DISTRO_NAME: "Debian" }],
  ["linux", "wl-paste", BYTES, { WAYLAND_DISPLAY: "wayland-0" }],
  ["linux", "xclip", BYTES, {}],
])("on %s, what %s prints becomes the image", async (platform, name, output, env) => {
  const read = (more) => readClipboardImage({ ...env, ...more }, platform);
  expect(await read(withProgram(name, output))).toBe(`data:image/png;base64,${PNG}`);
  await expect(read(withProgram(name, ""))).rejects.toThrow("no image in the clipboard");
  await expect(read(withProgram("other", ""))).rejects.toThrow(`needs ${name}`);
});
