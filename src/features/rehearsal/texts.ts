import { type Phrase, t } from "../../util/phrase.ts";

export const texts = {
  needsSandbox: t("A rehearsal needs the sandbox, which does not start here.", "预演需要沙箱，而沙箱在这里无法启动。"),
  mountBelow: (path: string) =>
    t(
      `Cannot rehearse: the throwaway copy would not include the mount at ${path}.`,
      `无法预演：副本中会缺少挂载在 ${path} 的内容。`,
    ),
  noOverlay: (cause: Phrase) =>
    t(
      `Cannot rehearse without overlay mounts (Linux 5.11 or later). The system reported: ${cause.en}`,
      `无法预演：需要 overlay 挂载（Linux 5.11 及以上），系统报告：${cause.zh}`,
    ),
};
