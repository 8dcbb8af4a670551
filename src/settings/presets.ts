import { DEFAULT_URLS } from "./address.ts";

interface Preset {
  name: string;
  url: string;
  /** The provider's region, for providers whose hosts and keys differ between mainland China and elsewhere. */
  region?: "mainland" | "international";
}

/** The providers that setup offers, so that the user need not type a URL. No other code depends on this list. */
export const PRESETS: Preset[] = [
  { name: "TaoToken", url: DEFAULT_URLS.TAOTOKEN },
  { name: "DeepSeek", url: "https://api.deepseek.com/v1" },
  { name: "Qwen", region: "mainland", url: "https://dashscope.aliyuncs.com/compatible-mode/v1" },
  { name: "Qwen", region: "international", url: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1" },
  { name: "Qwen Coding Plan", region: "mainland", url: "https://coding.dashscope.aliyuncs.com/v1" },
  { name: "Qwen Coding Plan", region: "international", url: "https://coding-intl.dashscope.aliyuncs.com/v1" },
  { name: "GLM", region: "mainland", url: "https://open.bigmodel.cn/api/paas/v4" },
  { name: "GLM", region: "international", url: "https://api.z.ai/api/paas/v4" },
  { name: "GLM Coding Plan", region: "mainland", url: "https://open.bigmodel.cn/api/coding/paas/v4" },
  { name: "GLM Coding Plan", region: "international", url: "https://api.z.ai/api/coding/paas/v4" },
  { name: "Kimi", region: "mainland", url: "https://api.moonshot.cn/v1" },
  { name: "Kimi", region: "international", url: "https://api.moonshot.ai/v1" },
  { name: "OpenRouter", url: "https://openrouter.ai/api/v1" },
  { name: "OpenAI", url: DEFAULT_URLS.OPENAI },
  { name: "Anthropic", url: "https://api.anthropic.com/v1" },
  { name: "Gemini", url: "https://generativelanguage.googleapis.com/v1beta/openai" },
  { name: "Ollama", url: "http://localhost:11434/v1" },
  { name: "llama.cpp", url: "http://localhost:8080/v1" },
];
