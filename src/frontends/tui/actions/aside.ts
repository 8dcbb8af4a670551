import type { AsideAnswerer } from "../../../session/commands/session.ts";
import type { ScreenContext } from "../context.ts";
import { Aside } from "../state/aside.ts";

/** Shows the answer to a side question as it streams, in parallel with any running turn. */
export async function showAside(
  { tab, workspace }: ScreenContext,
  question: string,
  answer: AsideAnswerer,
): Promise<void> {
  const aside = new Aside(workspace.mask(question));
  const show = (text: string): void => {
    aside.answer = text;
    tab.changed();
  };
  tab.closeAside();
  tab.aside = aside;
  tab.changed();
  try {
    show((await answer(aside.stop.signal, show)) ?? aside.answer);
  } catch (error) {
    if (tab.aside === aside) tab.closeAside();
    throw error;
  }
}
