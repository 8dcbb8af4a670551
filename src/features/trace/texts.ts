import { t } from "../../util/phrase.ts";

export const texts = {
  emptyTrace: t("Each step will show here.", "每一步都会显示在这里。"),
  title: t("Trace", "轨迹"),
};
