import { type Phrase, t } from "../util/phrase.ts";

const OPTIONS: Record<string, string> = {
  REINS_BASE_URL: "--base-url",
  REINS_MODEL: "--model",
  REINS_API_KEY: "apiKey",
};

/** Messages about `.env`, `config.toml` and folder trust. */
export const texts = {
  badLimit: t(
    "--until, --protect and --only must not be empty, and --max-cost and --max-minutes must be numbers above 0.",
    "--until、--protect 和 --only 不能为空，--max-cost 和 --max-minutes 必须是大于 0 的数字。",
  ),
  noEndpoint: (file: string) =>
    t(
      `No endpoint is set. Put REINS_BASE_URL, REINS_API_KEY and REINS_MODEL in the environment or in ${file}, or run reins in a terminal for guided setup. To try Reins without a key: reins demo`,
      `还没有设置模型接口。请在环境变量或 ${file} 中设置 REINS_BASE_URL、REINS_API_KEY 和 REINS_MODEL，或在终端里运行 reins 按提示设置。想先体验（无需密钥）：reins demo`,
    ),
  noBaseUrl: (family: string) =>
    t(
      `${family}_API_KEY is set, but ${family}_BASE_URL is not. Set it to your provider's URL.`,
      `已设置 ${family}_API_KEY，但缺少 ${family}_BASE_URL。请填入服务商的接口地址。`,
    ),
  badUrl: (origin: Phrase) =>
    t(
      `${origin.en} is not a URL of the form https://host/v1 (no spaces, user name or password).`,
      `${origin.zh} 不是 https://host/v1 形式的地址（不能含空格、用户名或密码）。`,
    ),
  badKey: (origin: Phrase) =>
    t(
      `${origin.en} contains a space or a non-ASCII character. Copy the key again.`,
      `${origin.zh} 含有空格或非 ASCII 字符，请重新复制密钥。`,
    ),
  notExpanded: (origin: Phrase) =>
    t(
      `${origin.en} refers to another variable, and Reins does not expand variables. Write the key itself.`,
      `${origin.zh} 引用了另一个变量，而 Reins 不会展开变量。请直接填写密钥。`,
    ),
  missingKey: (name: string, endpoint: string) =>
    t(
      `The endpoint "${endpoint}" takes its key from ${name}, which is not set.`,
      `接口“${endpoint}”的密钥来自 ${name}，但它没有设置。`,
    ),
  inFile: (name: string, path: string) => t(`${name} in ${path}`, `文件 ${path} 中的 ${name}`),
  inEnvironment: (name: string) => t(`${name} in the environment`, `环境变量 ${name}`),
  asOption: (name: string) => t(`${OPTIONS[name]}`, `选项 ${OPTIONS[name]}`),
  byDefault: t("the default", "默认值"),
  misspelt: (origin: Phrase, meant: string) =>
    t(
      `${origin.en} is not a name that Reins reads. Did you mean ${meant}?`,
      `Reins 不会读取${origin.zh}，是不是想写 ${meant}？`,
    ),
  unreadLine: (path: string, line: number) =>
    t(
      `Line ${line} of ${path} is skipped: write it as NAME=value, with a plain = sign.`,
      `已跳过 ${path} 第 ${line} 行：请写成 名称=值，并使用半角等号。`,
    ),
  keyWithheld: (path: string, host: string, name: string) =>
    t(
      `${path} points to ${host}, so Reins does not send it the ${name} that you set elsewhere. To use a key with that host, put the key in that file.`,
      `${path} 指向 ${host}，因此不会把别处设置的 ${name} 发过去。如需密钥，请写在同一个文件里。`,
    ),
  folderEndpoint: (path: string, host: string) =>
    t(`Using ${host}, from ${path}.`, `正在使用 ${host}（来自 ${path}）。`),
  noSuchFile: (path: string, what: string) =>
    t(`There is no file ${path}. Check ${what}.`, `找不到文件 ${path}，请检查 ${what}。`),
  badToml: (path: string, line: number, cause: string) =>
    t(
      `${path}, line ${line}: ${cause}. Put text in straight "double quotes", and put a Windows path in single quotes.`,
      `${path} 第 ${line} 行有误：${cause}。文本要用半角引号，Windows 路径请用单引号。`,
    ),
  wrongValue: (path: string, key: string, why: Phrase) =>
    t(`${key} in ${path} is wrong. ${why.en}`, `${path} 中的 ${key} 有误。${why.zh}`),
  unknownKey: (path: string, key: string, near?: string) =>
    t(
      `${path}: the key ${key} is unknown and has no effect.${near ? ` Did you mean ${near}?` : ""}`,
      `${path}：未知的配置项 ${key}，不会生效。${near ? `是不是想写 ${near}？` : ""}`,
    ),
  belongsInEnv: (path: string, key: string) =>
    t(
      `${path}: the key ${key} is unknown and has no effect. REINS_BASE_URL and REINS_API_KEY go in .env; under [endpoints.NAME], api_key_env names the variable that holds the key.`,
      `${path}：未知的配置项 ${key}，不会生效。REINS_BASE_URL 和 REINS_API_KEY 请写在 .env 中；在 [endpoints.名称] 下请用 api_key_env 指明保存密钥的变量。`,
    ),
  userOnly: (path: string, key: string) =>
    t(
      `${path}: ${key} is ignored, because a project's settings cannot relax your permissions.`,
      `${path}：已忽略 ${key}，项目配置不能放宽你的权限设置。`,
    ),
  denyNotObeyed: (path: string, rules: string[]) =>
    t(
      `${path}: Reins cannot enforce these deny rules: ${rules.join(", ")}`,
      `${path}：Reins 无法执行这些 deny 规则：${rules.join("、")}`,
    ),
  denyUnreadable: (cause: Phrase) =>
    t(
      `${cause.en} Reins cannot enforce the deny rules in that file.`,
      `${cause.zh} Reins 无法执行该文件中的 deny 规则。`,
    ),
  guardHooksNotRun: (path: string, events: string[]) =>
    t(
      `${path}: Reins does not run Claude Code's ${events.join(" and ")} hooks. To block tool calls in Reins, add [[hooks]] to config.toml.`,
      `${path}：Reins 不会运行 Claude Code 的 ${events.join("、")} 钩子。如需拦截调用，请在 config.toml 中添加 [[hooks]]。`,
    ),
  badRule: (rule: string) =>
    t(
      `"${rule}" is not a rule. A rule is the leading words of one command, such as "npm test", or like:COMMAND, host:NAME[:PORT] or tool:NAME. Wildcards are not supported.`,
      `“${rule}”不是有效的规则。规则是一条命令开头的几个词（如 "npm test"），或 like:命令、host:主机名[:端口]、tool:名称，不支持通配符。`,
    ),
  noSuchFolder: (path: string) => t(`There is no folder ${path}.`, `目录 ${path} 不存在。`),
  badMode: (mode: string, modes: string) =>
    t(`There is no mode "${mode}". Choose from: ${modes}.`, `没有“${mode}”这个模式，可选：${modes}。`),
  badWorkspace: (path: string, cause: string) =>
    t(
      `Cannot work in ${path} (${cause}). Choose another folder with -w.`,
      `无法在 ${path} 中工作（${cause}）。请用 -w 指定别的目录。`,
    ),
  tooMuchToTrust: (most: number) =>
    t(
      `This folder's Reins settings include more than ${most} files, which is too many to check for changes. Remove files from .reins, or pass --trust on each run.`,
      `这个目录自带的文件超过 ${most} 个，无法逐一检查改动。请精简 .reins，或每次运行时加上 --trust。`,
    ),
  badFile: (path: string) =>
    t(
      `${path} must contain { "mcpServers": { "NAME": { … } } }.`,
      `${path} 的内容必须是 { "mcpServers": { "名称": { … } } }。`,
    ),
  notJson: (path: string, line: number, fault: string) =>
    t(`${path} is not valid JSON at line ${line} (${fault}).`, `${path} 第 ${line} 行不是有效的 JSON（${fault}）。`),
};
