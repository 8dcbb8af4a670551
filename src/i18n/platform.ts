import { t } from "./phrase.ts";

export const platform = {
  noGitBash: t(
    "Commands run in Git Bash, which was not found. Install Git for Windows (winget install Git.Git, or https://git-scm.com/download/win). For a portable copy, put its cmd folder on PATH.",
    "命令需要在 Git Bash 中运行，但没有找到它。请安装 Git for Windows（winget install Git.Git，或 https://git-scm.com/download/win）。若使用便携版，请把它的 cmd 目录加入 PATH。",
  ),
  noSuspend: t(
    "Windows cannot suspend a program. Open another tab instead.",
    "Windows 无法挂起程序，请另开一个标签页。",
  ),
  noSandboxOnWindows: t(
    "Windows has no sandbox for Reins, so commands ask. To have one, run Reins in WSL 2 (wsl --install).",
    "Reins 在 Windows 上没有沙箱，因此命令仍会先询问。如需沙箱，请在 WSL 2 中运行 Reins（wsl --install）。",
  ),
};
