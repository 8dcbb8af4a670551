import type { ReactNode } from "react";
import type { Phrase } from "../../../i18n/phrase.ts";
import { screen } from "../../../i18n/screen.ts";
import { drawActivity } from "../draw/activity.ts";
import { WIDE_FROM } from "../state/split.ts";
import type { Ui } from "../state/ui.ts";
import { clean, cut } from "../text/lines.ts";
import { cyan, dim, yellow } from "../text/style.ts";
import width from "../text/width.ts";
import { Bar } from "./bar.tsx";

/** What is going on, and the keys that matter now. */
export function Footer({ ui, columns }: { ui: Ui; columns: number }): ReactNode {
  const { conversationView, panels, flashed, offer, chatWindow, language } = ui;
  const now = Date.now();
  const activity = drawActivity(conversationView, language, now);
  const flash = flashed && cyan(clean(flashed[language]));
  const hint = panels.at(-1)?.hint;
  if (hint) {
    const left = flash ?? dim(hint[language]);
    const fits = activity && columns >= Math.max(WIDE_FROM, width(left) + 31);
    return <Bar left={left} right={fits ? cut(activity, 30) : ""} columns={columns} />;
  }
  const offered = chatWindow.search ? screen.finding : offer?.hint;
  const left = flash ?? activity ?? (offered ? cyan(offered[language]) : "");
  const keys = chatWindow.scroller.top ? yellow(screen.scrolled[language]) : dim(keysNow(ui)[language]);
  if (width(keys) + (flash ? width(left) : Math.min(width(left), 44)) < columns)
    return <Bar left={left} right={keys} columns={columns} />;
  return <Bar left={left} right={left ? "" : dim("/help")} columns={columns} />;
}

function keysNow({ conversationView, ownCommands, workspace, view }: Ui): Phrase {
  if (workspace.moveToBackground) return screen.toBackground;
  if (conversationView.activity || ownCommands.size > 0) return screen.escInterrupts;
  return view.copying ? screen.copying : screen.idleKeys;
}
