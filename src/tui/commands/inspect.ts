import { detailOf } from "../../views/row-detail.ts";
import { rowLine, rowTitle } from "../../views/row-summary.ts";
import { Inspector } from "../state/inspector.ts";
import { sectionsAsText } from "../state/pager.ts";
import type { Ui } from "../state/ui.ts";

export function inspect(ui: Ui): Promise<unknown> {
  const { language } = ui;
  return ui.open(
    (done) =>
      new Inspector(ui.conversationView.trace, language, {
        open: (row) => ui.page(rowTitle(row, language), detailOf(row, language)),
        copy: (row) => ui.copy(`${rowLine(row, language)}\n\n${sectionsAsText(detailOf(row, language))}`),
        close: () => done(undefined),
      }),
  );
}
