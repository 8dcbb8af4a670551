import { stored } from "../../../i18n/stored.ts";
import { detailOf } from "../../../views/row-detail.ts";
import { rowLine, rowTitle } from "../../../views/row-summary.ts";
import { sectionsAsText } from "../../../views/section.ts";
import { Inspector } from "../state/inspector.ts";
import type { Ui } from "../state/ui.ts";
import { rewindTo } from "./undo.ts";

export function inspect(ui: Ui): Promise<unknown> {
  const { language } = ui;
  return ui.open(
    (done) =>
      new Inspector(ui.conversationView.trace, language, {
        open: (row) => ui.page(rowTitle(row, language), detailOf(row, language)),
        copy: (row) => ui.copy(`${rowLine(row, language)}\n\n${sectionsAsText(detailOf(row, language))}`),
        rewind(row) {
          if (ui.conversationView.activity) return ui.flash(stored.busy);
          done(undefined);
          ui.attempt(() => rewindTo(ui, row));
        },
        close: () => done(undefined),
      }),
  );
}
