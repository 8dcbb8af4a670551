import { input } from "../i18n/input.ts";
import { UserError } from "../i18n/phrase.ts";
import { imageFrom } from "./images.ts";
import { PLATFORM } from "./platform.ts";

interface Reader {
  argv: string[];
  /** Where the program prints text in place of the bytes. */
  decode?(text: string): Buffer;
}

const TIMEOUT_MS = 10_000;
const POWERSHELL =
  "Add-Type -A System.Windows.Forms; $i = [Windows.Forms.Clipboard]::GetImage(); if ($i) { $s = New-Object IO.MemoryStream; $i.Save($s, [Drawing.Imaging.ImageFormat]::Png); [Convert]::ToBase64String($s.ToArray()) }";

function readerFor(env: NodeJS.ProcessEnv): Reader {
  if (PLATFORM === "darwin") {
    const decode = (text: string): Buffer => Buffer.from(/PNGf([\dA-F]+)/.exec(text)?.[1] ?? "", "hex");
    return { argv: ["osascript", "-e", "the clipboard as «class PNGf»"], decode };
  }
  if (PLATFORM === "win32" || env.WSL_DISTRO_NAME) {
    const decode = (text: string): Buffer => Buffer.from(text, "base64");
    return { argv: ["powershell.exe", "-NoProfile", "-STA", "-Command", POWERSHELL], decode };
  }
  if (env.WAYLAND_DISPLAY) return { argv: ["wl-paste", "--type", "image/png"] };
  return { argv: ["xclip", "-selection", "clipboard", "-target", "image/png", "-out"] };
}

/** As a `data:` URL. A terminal pastes only text, so the system is asked. */
export async function readClipboardImage(env: NodeJS.ProcessEnv): Promise<string> {
  const { execa } = await import("execa");
  const { argv, decode } = readerFor(env);
  const [file = "", ...args] = argv;
  const options = { env, extendEnv: false, encoding: "buffer", reject: false, stripFinalNewline: false } as const;
  const { stdout, exitCode } = await execa(file, args, { ...options, stdin: "ignore", timeout: TIMEOUT_MS });
  if (exitCode === undefined) throw new UserError(input.noClipboard(file));
  const bytes = Buffer.from(stdout);
  const image = imageFrom(decode ? decode(bytes.toString()) : bytes);
  if (!image) throw new UserError(input.noClipboardImage);
  return image;
}
