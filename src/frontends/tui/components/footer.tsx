import type { ReactNode } from "react";
import type { Phrase } from "../../../util/phrase.ts";
import { drawActivity } from "../draw/activity.ts";
import type { Display } from "../state/display.ts";
import { WIDE_FROM } from "../state/split.ts";
import type { Tab } from "../state/tab.ts";
import { tabTexts } from "../tab-texts.ts";
import { clean, cut } from "../text/lines.ts";
import { cyan, dim, yellow } from "../text/style.ts";
import width from "../text/width.ts";
import { texts } from "../texts.ts";
import { Bar } from "./bar.tsx";

interface Props {
  tab: Tab;
  display: Display;
  columns: number;
  /** Whether Ctrl+B has a command to move to the background. */
  canBackground: boolean;
}

/** Shows the current activity, and the keys that are useful now. */
export function Footer(props: Props): ReactNode {
  const { view, dialogs, offer, chatWindow } = props.tab;
  const { flashed, language, keymap } = props.display;
  const { columns } = props;
  const now = Date.now();
  const activity = drawActivity(view, language, now);
  const flash = flashed && cyan(clean(flashed[language]));
  const hint = dialogs.panels.at(-1)?.hint;
  if (hint) {
    const left = flash ?? dim(hint[language]);
    const fits = activity && columns >= Math.max(WIDE_FROM, width(left) + 31);
    return <Bar left={left} right={fits ? cut(activity, 30) : ""} columns={columns} />;
  }
  const offered = chatWindow.search ? texts.finding : offer?.hint;
  const left = flash ?? activity ?? (offered ? cyan(keymap.relabel(offered[language])) : "");
  const keys = chatWindow.scroller.top
    ? yellow(texts.scrolled[language])
    : dim(keymap.relabel(keysNow(props)[language]));
  if (width(keys) + (flash ? width(left) : Math.min(width(left), 44)) < columns)
    return <Bar left={left} right={keys} columns={columns} />;
  return <Bar left={left} right={left ? "" : dim("/help")} columns={columns} />;
}

function keysNow({ tab, display, canBackground }: Props): Phrase {
  if (tab.aside && !tab.dialogs.card) return tabTexts.asideKeys;
  if (tab.draft.editor.pasteAtCaret && !tab.dialogs.card) return texts.openPaste;
  if (tab.draft.vim?.isNormal && !tab.working) return texts.vimNormal;
  if (canBackground) return texts.toBackground;
  if (tab.working) return texts.escInterrupts;
  return display.layout.copying ? texts.copying : texts.idleKeys;
}
