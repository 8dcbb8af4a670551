import { t } from "../../util/phrase.ts";

export const texts = {
  label: t(
    "Demo: the model is scripted, and needs no key. The loop, the tools and the approvals are real.",
    "演示：模型是按脚本回答的（scripted），无需密钥；循环、工具和审批都是真实的。",
  ),
  request: t(
    "Write a program that prints the time, run it, and save its output to result.txt.",
    "写一个打印当前时间的程序，运行它，并把输出保存到 result.txt。",
  ),
  thought: t(
    "A few lines of Node are enough. I will look at the folder, then write, run and save.",
    "几行 Node 代码就够了。先看看目录，再编写、运行、保存。",
  ),
  steps: [
    t("Write clock.mjs", "编写 clock.mjs"),
    t("Run it", "运行程序"),
    t("Save the output", "保存输出"),
    t("Test it", "测试"),
  ],
  look: t(
    "I'll look at the folder first. Each step shows in the **trace** as it happens.",
    "我先看看目录。每一步都会实时显示在**轨迹**里。",
  ),
  write: t("Now the program.", "现在来写程序。"),
  edit: t(
    "Local time is easier to read, so I'll make one small edit. Edits apply at once, and `/undo` reverts them.",
    "本地时间更好读，所以做一处小修改。修改会立即生效，可以用 `/undo` 撤销。",
  ),
  run: t(
    "Next I run the program. A command waits for **your** approval, and a **rehearsal** first shows what it would do.",
    "接下来运行它。命令要等**你**同意才会执行，**预演**会先告诉你它将做什么。",
  ),
  save: t("The program ran. I'll save its real output.", "运行成功。我把它实际打印的内容保存下来。"),
  test: t(
    "Last, a test. You need not take my word that it passes: Reins checks that itself, and writes a **receipt**.",
    "最后加一个测试。是否通过不必听我说：Reins 会自己核实，并写出**回执**。",
  ),
  done: (output: string) =>
    t(
      `Done. \`result.txt\` holds what the program printed:\n\n\`\`\`\n${output}\n\`\`\``,
      `完成。\`result.txt\` 里是程序打印的内容：\n\n\`\`\`\n${output}\n\`\`\``,
    ),
  tour: t(
    "\n\nThings to try now:\n\n- **Ctrl+T** opens any step in full\n- `/diff` goes through every change, and `/undo` reverts the turn\n- `/exit` quits",
    "\n\n现在可以试试：\n\n- **Ctrl+T** 查看任意一步的完整内容\n- `/diff` 查看全部改动，`/undo` 撤销这一回合\n- `/exit` 退出",
  ),
  denied: t(
    "That was not allowed, so I stop here and will not invent a result: there is no `result.txt`.",
    "这一步没有被允许，所以我到此为止，也不会编造结果：没有生成 `result.txt`。",
  ),
  failed: t(
    "That step failed, so I stop here. Its row in the trace has the error.",
    "这一步失败了，我到此为止。错误详情见轨迹中对应的一行。",
  ),
  onlyScript: t(
    "I am only a script, and know one task. Leave with `/exit` and start `reins` to connect a real model.",
    "我只是一段脚本，只会这一个任务。请用 `/exit` 退出，再运行 `reins` 连接真正的模型。",
  ),
  serving: t(
    "The tutorial's scripted model runs here until you press Ctrl+C. Paste this line into the terminal in which you follow the tutorial:",
    "教程的脚本模型已在这里运行，按 Ctrl+C 结束。请把下面这一行粘贴到你跟着教程操作的终端里：",
  ),
  folder: (path: string) => t(`The demo's files are in ${path}`, `演示生成的文件在 ${path}`),
};
