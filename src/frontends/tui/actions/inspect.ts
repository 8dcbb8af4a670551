import { texts as sessionTexts } from "../../../session/texts.ts";
import { detailOf } from "../../../views/row-detail.ts";
import { rowLine, rowTitle } from "../../../views/row-summary.ts";
import { sectionsAsText } from "../../../views/section.ts";
import type { ScreenContext } from "../context.ts";
import { Inspector } from "../state/inspector.ts";

export function inspect(context: ScreenContext): Promise<unknown> {
  const { tab, display, prompter, language } = context;
  const { trace } = tab.view;
  return tab.dialogs.open(
    (done) =>
      new Inspector(trace, language, {
        open: (row) => prompter.page(rowTitle(row, language), detailOf(row, language)),
        copy: (row) => display.copy(`${rowLine(row, language)}\n\n${sectionsAsText(detailOf(row, language))}`),
        rewind(row) {
          if (context.busy) return prompter.flash(sessionTexts.busy);
          done(undefined);
          context.attempt(async () => {
            const { rewindTo } = await import("../../../features/undo/commands.ts");
            await rewindTo(context, row, trace.rows);
          });
        },
        close: () => done(undefined),
      }),
  );
}
