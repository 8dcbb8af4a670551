import type { SandboxDenial } from "../core/events/result.ts";
import { withTilde } from "../util/paths.ts";
import { compose, type Phrase, t } from "../util/phrase.ts";

/** Leaves out the ports 80 and 443. */
export const shortAddress = (address: string): string => address.replace(/^(?!localhost:)(.*):(80|443)$/, "$1");

function explainSandboxDenial(denial: SandboxDenial): Phrase {
  switch (denial.kind) {
    case "host":
      return t(
        `The sandbox blocked ${shortAddress(denial.address)}.`,
        `沙箱拦截了对 ${shortAddress(denial.address)} 的访问。`,
      );
    case "readOnly":
      return denial.path
        ? t(
            `The sandbox blocked a write to ${withTilde(denial.path)}.`,
            `沙箱拦截了对 ${withTilde(denial.path)} 的写入。`,
          )
        : t("The sandbox blocked a write outside the workspace.", "沙箱拦截了对工作区之外的写入。");
    case "protected":
      return t(
        `The sandbox does not allow changes to ${withTilde(denial.path)}.`,
        `沙箱不允许改动 ${withTilde(denial.path)}。`,
      );
    case "hidden":
      return withTilde(denial.path).startsWith("/tmp/")
        ? t(
            `The sandbox has its own /tmp, which does not contain ${denial.path}.`,
            `沙箱有独立的 /tmp，其中没有 ${denial.path}。`,
          )
        : t(`The sandbox hides ${withTilde(denial.path)}.`, `沙箱隐藏了 ${withTilde(denial.path)}。`);
    case "forbidden":
      return t(
        `The user's settings forbid reading ${withTilde(denial.path)}.`,
        `用户的设置禁止读取 ${withTilde(denial.path)}。`,
      );
    case "noCopy":
      return t(
        `${withTilde(denial.path)} is read-only in the sandbox, because undo has no copy of it.`,
        `${withTilde(denial.path)} 没有可供撤销的备份，因此在沙箱中是只读的。`,
      );
    case "movedToTemp":
      return t(
        `${denial.path} is in the sandbox's private /tmp, which other programs do not see. Reins keeps a copy of it in ${withTilde(denial.to)}.`,
        `${denial.path} 位于沙箱私有的 /tmp 中，其他程序看不到。Reins 已在 ${withTilde(denial.to)} 保留了一份副本。`,
      );
    case "setAside":
      return t(
        `A sandboxed command created ${withTilde(denial.path)}, which could make programs run outside the sandbox later. Reins renamed it to ${withTilde(denial.to)}.`,
        `沙箱中的命令创建了 ${withTilde(denial.path)}，它以后可能让程序在沙箱之外运行，已改名为 ${withTilde(denial.to)}。`,
      );
    case "socket":
      return t("The sandbox cannot reach this machine's Unix sockets.", "沙箱无法连接本机的 Unix 套接字。");
    default:
      return t(
        "The sandbox has no network for a program that does not use HTTPS_PROXY.",
        "不使用 HTTPS_PROXY 的程序在沙箱中无法联网。",
      );
  }
}

export const explainSandboxDenials = (walls: SandboxDenial[]): Phrase =>
  compose((language) => walls.map((denial) => explainSandboxDenial(denial)[language]).join(" "));

/** How to fix a sandbox that does not start, chosen by the system's error message. */
function remedyFor(cause: string): Phrase {
  if (/could not start bwrap/.test(cause))
    return t(
      "Install bubblewrap, as with: sudo apt install bubblewrap",
      "请安装 bubblewrap，例如：sudo apt install bubblewrap",
    );
  if (/could not start nsenter/.test(cause))
    return t("Install util-linux, which has nsenter.", "请安装 util-linux（其中有 nsenter）。");
  if (/sandbox-exec|sandbox_apply/.test(cause))
    return t(
      "macOS cannot start a sandbox inside another sandbox. Start Reins from a plain terminal.",
      "macOS 不允许在沙箱中再启动沙箱。请从普通终端启动 Reins。",
    );
  return t(
    "User namespaces must be allowed. Ubuntu 23.10 and later restrict them with AppArmor: give bwrap a profile, as docs/troubleshooting.md shows. A container may forbid them too.",
    "需要允许用户命名空间。Ubuntu 23.10 及以后的版本用 AppArmor 加以限制：请按 docs/troubleshooting.md 为 bwrap 添加配置。容器也可能禁止用户命名空间。",
  );
}

export const texts = {
  none: (cause: string) =>
    cause === "win32"
      ? texts.noSandboxOnWindows
      : t(
          `The sandbox could not start (${cause}), so Reins asks before commands. ${remedyFor(cause).en}`,
          `沙箱无法启动（${cause}），因此命令仍会先询问。${remedyFor(cause).zh}`,
        ),
  forwarded: (inside: number, outside: number) =>
    t(
      `A server in the sandbox can be reached at http://127.0.0.1:${outside}${inside === outside ? "" : ` (its own port, ${inside}, is already in use on this machine)`}`,
      `沙箱中的服务可通过 http://127.0.0.1:${outside} 访问${inside === outside ? "" : `（它自己的端口 ${inside} 在本机已被占用）`}`,
    ),
  readOnlyCache: (path: string, cause: string) =>
    t(
      `In the sandbox, the cache ${withTilde(path)} is read-only (${cause}).`,
      `在沙箱中，缓存 ${withTilde(path)} 是只读的（${cause}）。`,
    ),
  noCaches: (cause: string) =>
    t(`Sandboxed commands run without your build caches (${cause}).`, `沙箱中的命令无法使用你的构建缓存（${cause}）。`),
  unseenOnPath: (folder: string) =>
    t(
      `The sandbox cannot see ${withTilde(folder)}, which is on your PATH, so other programs of the same names may run there.`,
      `沙箱看不到 PATH 中的 ${withTilde(folder)}，因此在沙箱中运行的可能是别处的同名程序。`,
    ),
  noSandboxOnWindows: t(
    "Reins has no sandbox on Windows, so it asks before commands. To get a sandbox, run Reins in WSL 2 (wsl --install).",
    "Reins 在 Windows 上没有沙箱，因此命令仍会先询问。如需沙箱，请在 WSL 2 中运行 Reins（wsl --install）。",
  ),
};
