import type { ReactNode } from "react";
import type { Language } from "../../../util/phrase.ts";
import { drawTabStrip } from "../draw/tab-strip.ts";
import type { Tab } from "../state/tab.ts";
import { tabTexts } from "../tab-texts.ts";
import { dim } from "../text/style.ts";
import width from "../text/width.ts";
import { Bar } from "./bar.tsx";

interface Props {
  tabs: readonly Tab[];
  columns: number;
  language: Language;
}

export function TabStrip({ tabs, columns, language }: Props): ReactNode {
  const key = tabTexts.switchKey[language];
  return <Bar left={drawTabStrip(tabs, columns - width(key) - 1, language)} right={dim(key)} columns={columns} />;
}
