import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import type { Platform } from "../../util/paths.ts";
import { UserError } from "../../util/phrase.ts";
import { hasCode, UNREACHABLE } from "../errors.ts";
import { imageFrom } from "../files/images.ts";
import { OWN_GROUP, PLATFORM } from "../platform.ts";
import { launch } from "../processes/launch.ts";
import { texts } from "../texts.ts";

interface Reader {
  argv: string[];
  /** Decodes the program's output. Needed only if the program prints the image as encoded text. */
  decode?(text: string): Buffer;
}

const TIMEOUT_MS = 10_000;
/**
 * A script that prints the clipboard's image. It uses base64, because Windows PowerShell would corrupt raw bytes by
 * re-encoding them.
 */
const POWERSHELL =
  "Add-Type -A System.Windows.Forms; $i = [Windows.Forms.Clipboard]::GetImage(); if ($i) { $s = New-Object IO.MemoryStream; $i.Save($s, [Drawing.Imaging.ImageFormat]::Png); [Convert]::ToBase64String($s.ToArray()) }";

function readerFor(env: NodeJS.ProcessEnv, platform: Platform): Reader {
  if (platform === "darwin") {
    const decode = (text: string): Buffer => Buffer.from(/PNGf([\dA-F]+)/.exec(text)?.[1] ?? "", "hex");
    return { argv: ["osascript", "-e", "the clipboard as «class PNGf»"], decode };
  }
  if (platform === "win32" || env.WSL_DISTRO_NAME) {
    const decode = (text: string): Buffer => Buffer.from(text, "base64");
    return { argv: ["powershell.exe", "-NoProfile", "-NonInteractive", "-STA", "-Command", POWERSHELL], decode };
  }
  if (env.WAYLAND_DISPLAY) return { argv: ["wl-paste", "--type", "image/png"] };
  return { argv: ["xclip", "-selection", "clipboard", "-target", "image/png", "-out"] };
}

/** Returns the image as a `data:` URL. A terminal can paste only text, so a system program reads the clipboard. */
export async function readClipboardImage(env: NodeJS.ProcessEnv, platform = PLATFORM): Promise<string> {
  const { argv, decode } = readerFor(env, platform);
  const bytes = await outputOf(argv, env);
  const image = imageFrom(decode ? decode(bytes.toString()) : bytes);
  if (!image) throw new UserError(texts.noClipboardImage);
  return image;
}

async function outputOf(argv: string[], env: NodeJS.ProcessEnv): Promise<Buffer> {
  const unreadable = new UserError(texts.noClipboard(argv[0] ?? ""));
  // Do not share the console with the program, because PowerShell would change its modes and title.
  const { child } = await launch(argv, {
    env,
    stdio: ["ignore", "pipe", "ignore"],
    timeout: TIMEOUT_MS,
    ...OWN_GROUP,
  }).catch((error) => {
    throw hasCode(error, UNREACHABLE) ? unreadable : error;
  });
  const [bytes] = await Promise.all([child.stdout && buffer(child.stdout), once(child, "exit")]);
  if (!bytes || child.signalCode) throw unreadable;
  return bytes;
}
