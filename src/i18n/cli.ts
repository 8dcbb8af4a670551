import { type Phrase, t } from "./phrase.ts";

export const cli = {
  help: t(
    `Reins: pair with a model, see every step, approve with confidence, undo anything.

Usage
  reins [PROMPT]          the terminal UI, in the current folder
  reins -p PROMPT         one task with no UI; piped input joins the prompt
  reins --plain           line-by-line chat, for screen readers and pipes
  reins demo              a scripted model drives the real tools; needs no key
  reins doctor            check the set-up and say how to fix it
  reins models            list the endpoint's models
  reins completions bash  print the script for Tab completion; also for zsh and fish
  reins workflow GOAL     plan 2 to 5 steps and carry them out (-c continues one)
  reins sessions          list this workspace's conversations; --search TEXT narrows them
  reins export [ID]       print a conversation as Markdown
  reins trace [ID]        print a trace; --html FILE or --otlp FILE exports it
  reins diff [ID]         print a conversation's changes as a patch for git apply
  reins why FILE:LINE     name the request and the step that wrote a line
  reins undo | redo       take back, or put back, the last turn
                          --dry-run; for undo, --files-only or --conversation-only
  reins trust             let this folder's plugins, servers and settings load
  reins mcp               list the MCP servers; also add, remove, import and login
  reins acp               serve the Agent Client Protocol on stdio

Options
  -w, --workspace DIR     work in DIR, creating it if needed
  --add-dir DIR           let DIR count as the workspace too; repeatable
  -m, --model ID          the model; ID@NAME for one of your named endpoints
  --base-url URL          the endpoint, in place of REINS_BASE_URL
  --mode MODE             plan, review, ask (default), auto or full
  --allow RULE            run unasked: "npm test", host:NAME or tool:NAME; repeatable
  --max-steps N           model requests per turn (default 100)
  -c, --continue          go on with the newest conversation
  --resume ID             go on with that conversation; its first letters will do
  --fork                  with -c or --resume: work on a copy
  --config FILE           one more settings file
  --trust                 trust this folder for this run
  --json                  with -p or workflow: print events, one a line
  --lang en|zh            the language of messages
  -h, --help              this text
  -v, --version           the version

The endpoint comes from REINS_BASE_URL, REINS_API_KEY and REINS_MODEL (or TAOTOKEN_*,
OPENAI_*), in the environment, ./.env or ~/.reins/.env.
Exit codes: 0 done, 1 failed, 2 wrong usage or settings, 3 step limit or loop, 130 interrupted.`,
    `Reins：与模型结对编程，每一步都看得见，放心批准，随时撤销。

用法
  reins [提示词]          在当前目录打开终端界面
  reins -p 提示词         不开界面，完成一个任务；管道输入会附在提示词后
  reins --plain           逐行对话，适合读屏软件和管道
  reins demo              由脚本模型驱动真实工具的演示，无需密钥
  reins doctor            检查设置，并说明如何修复
  reins models            列出接口提供的模型
  reins completions bash  输出 Tab 补全脚本；也支持 zsh 和 fish
  reins workflow 目标     规划 2 到 5 步并依次执行（加 -c 可继续）
  reins sessions          列出本工作区的会话；--search 文字 只列出含有它的
  reins export [ID]       把会话输出为 Markdown
  reins trace [ID]        打印轨迹；可用 --html 文件 或 --otlp 文件 导出
  reins diff [ID]         把会话的改动输出为 git apply 可用的补丁
  reins why 文件:行号     查看写下这一行的请求和步骤
  reins undo | redo       撤销或重做最近一个回合
                          --dry-run 只预览；undo 可加 --files-only 或 --conversation-only
  reins trust             允许加载本目录的插件、服务和配置
  reins mcp               列出 MCP 服务；另有 add、remove、import 和 login
  reins acp               在标准输入输出上提供 Agent Client Protocol

选项
  -w, --workspace 目录    工作目录，不存在则创建
  --add-dir 目录          把这个目录也算作工作区；可重复
  -m, --model ID          模型；写成 ID@名称 可使用已命名的接口
  --base-url 地址         接口地址，等同于 REINS_BASE_URL
  --mode 模式             plan、review、ask（默认）、auto 或 full
  --allow 规则            免询问运行，如 "npm test"、host:主机名 或 tool:名称；可重复
  --max-steps N           每回合最多请求模型的次数（默认 100）
  -c, --continue          继续最近的会话
  --resume ID             继续指定的会话，输入 id 的开头即可
  --fork                  配合 -c 或 --resume：在副本上继续
  --config 文件           额外的配置文件
  --trust                 本次运行信任这个目录
  --json                  配合 -p 或 workflow：每行输出一个事件
  --lang en|zh            界面语言
  -h, --help              显示本说明
  -v, --version           显示版本

接口由 REINS_BASE_URL、REINS_API_KEY 和 REINS_MODEL（或 TAOTOKEN_*、OPENAI_*）指定，
可写在环境变量、./.env 或 ~/.reins/.env 中。
退出码：0 完成，1 失败，2 用法或配置有误，3 达到步数上限或陷入循环，130 被中断。`,
  ),
  unknownOption: (option: string, near?: string) =>
    t(
      `There is no option ${option}. ${near ? `Did you mean --${near}?` : "See reins --help."}`,
      `没有 ${option} 这个选项。${near ? `是不是想用 --${near}？` : "请查看 reins --help。"}`,
    ),
  unknownCommand: (word: string, near: string) =>
    t(
      `There is no command ${word}. Did you mean reins ${near}? To send it as a prompt: reins -- ${word}`,
      `没有 ${word} 这个命令。是不是想用 reins ${near}？如果它是提示词，请使用：reins -- ${word}`,
    ),
  whyNeedsLine: (file: string) =>
    t(
      `Name a line too, as in reins why ${file}:12. To send it as a prompt: reins -- why ${file}`,
      `还需要行号，例如 reins why ${file}:12。如果它是提示词，请使用：reins -- why ${file}`,
    ),
  needsValue: (option: string) =>
    t(`${option} needs a value. See reins --help.`, `${option} 需要一个值，请查看 reins --help。`),
  takesNoValue: (option: string) => t(`${option} takes no value.`, `${option} 不接受值。`),
  badSteps: (value: string) =>
    t(`--max-steps must be a whole number from 1, not "${value}".`, `--max-steps 必须是正整数，而不是“${value}”。`),
  badLanguage: (value: string) =>
    t(`--lang must be en or zh, not "${value}".`, `--lang 只能是 en 或 zh，而不是“${value}”。`),
  whichShell: t(
    "Name the shell: reins completions bash, zsh or fish. To send these words as a prompt, put -- before them.",
    "请指定 shell：reins completions bash、zsh 或 fish。如果这是提示词，请在前面加上 --。",
  ),
  forkAlone: t("--fork needs -c or --resume ID.", "--fork 需要配合 -c 或 --resume ID 使用。"),
  undoOnly: t(
    "--dry-run goes with reins undo or redo, and one of --files-only and --conversation-only with reins undo.",
    "--dry-run 只能用于 reins undo 或 redo；--files-only 和 --conversation-only 只能二选一，且只用于 reins undo。",
  ),
  acpOnly: t(
    "--setup goes with reins acp. On the screen, use /setup.",
    "--setup 只能与 reins acp 一起使用。在界面中请用 /setup。",
  ),
  sessionsOnly: t("--search belongs to reins sessions.", "--search 只能用于 reins sessions。"),
  traceOnly: t("--html and --otlp belong to reins trace.", "--html 和 --otlp 只能用于 reins trace。"),
  jsonOnly: t(
    "--json goes with -p, reins workflow or reins demo, and not with --plain.",
    "--json 只能配合 -p、reins workflow 或 reins demo 使用，且不能与 --plain 同用。",
  ),
  extraWords: (command: string) =>
    t(
      `Too many arguments for reins ${command}. If you meant a prompt, put it in quotes.`,
      `reins ${command} 的参数过多。如果这是提示词，请用引号括起来。`,
    ),
  noPrompt: t('There is no prompt. Give one: reins -p "your task"', '没有提示词。请这样使用：reins -p "你的任务"'),
  silentPipe: t(
    "Nothing came on standard input for 3 s, so it is left unread.",
    "标准输入 3 秒内没有数据，已不再等待。",
  ),
  openPipe: t("Waiting for the end of the piped input.", "正在等待管道输入结束。"),
  strayBytes: t(
    "Some bytes of the piped input are not UTF-8, so the model cannot read them. iconv converts such text.",
    "管道输入中有一些字节不是 UTF-8，模型无法读懂这部分。可用 iconv 转换编码。",
  ),
  tooMuchInput: t(
    "The piped input is over 4 MB. Save it to a file and name that in the prompt.",
    "管道输入超过 4 MB。请保存为文件，并在提示词中给出路径。",
  ),
  inputNotText: t(
    "The piped input is not UTF-8 text. Convert it first, for example with iconv.",
    "管道输入不是 UTF-8 文本，请先转换编码（例如用 iconv）。",
  ),
  forbidden: (call: string, why: Phrase, flag?: string) =>
    t(
      `Denied: ${call} (${why.en}). ${flag ? `To allow it: ${flag}` : "No flag allows it."}`,
      `已拒绝：${call}（${why.zh}）。${flag ? `如需允许，请使用：${flag}` : "任何选项都不能放行。"}`,
    ),
  noModels: t(
    "The endpoint lists no models. Its docs name them; pass one with -m ID.",
    "接口没有列出任何模型。请查阅它的文档，再用 -m ID 指定。",
  ),
  cannotWrite: (path: string, cause: string) => t(`Cannot write ${path}: ${cause}`, `无法写入 ${path}：${cause}`),
  wrote: (path: string) => t(`Wrote ${path}`, `已写入 ${path}`),
  unexpected: (cause: string) =>
    t(
      `Reins failed: ${cause}. Set REINS_DEBUG=1 to see where.`,
      `Reins 出错：${cause}。设置 REINS_DEBUG=1 可查看详细位置。`,
    ),
  plainWelcome: (model: string, folder: string) =>
    t(
      `Reins, with ${model} in ${folder}. One line is one message; exit leaves.`,
      `Reins 正在 ${folder} 中使用 ${model}。每行是一条消息，输入 exit 退出。`,
    ),
  plainCommands: t(
    "The commands here are /undo, /redo, /diff, /review, /compact, /context, /rules, /add-dir, /exit and your skills. The terminal UI has the rest.",
    "这里可用的命令是 /undo、/redo、/diff、/review、/compact、/context、/rules、/add-dir、/exit 和你的技能，其余命令请在终端界面中使用。",
  ),
  resume: (command: string) => t(`To go on: ${command}`, `继续这个会话：${command}`),
};
