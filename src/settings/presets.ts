import { DEFAULT_URLS } from "./address.ts";

/** Only a shortcut for typing a URL at the first run. Nothing else depends on who the provider is. */
export const PRESETS: Record<string, string> = {
  TaoToken: DEFAULT_URLS.TAOTOKEN,
  DeepSeek: "https://api.deepseek.com/v1",
  "Qwen (DashScope)": "https://dashscope.aliyuncs.com/compatible-mode/v1",
  "GLM (BigModel)": "https://open.bigmodel.cn/api/paas/v4",
  "Kimi (Moonshot)": "https://api.moonshot.cn/v1",
  OpenRouter: "https://openrouter.ai/api/v1",
  OpenAI: DEFAULT_URLS.OPENAI,
  Gemini: "https://generativelanguage.googleapis.com/v1beta/openai",
  Ollama: "http://localhost:11434/v1",
};
