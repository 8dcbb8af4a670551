import type { ReactNode } from "react";
import { oneLine } from "../../../util/format.ts";
import { drawChoices } from "../draw/choices.ts";
import type { Display } from "../state/display.ts";
import { Picker } from "../state/picker.ts";
import { Prompt } from "../state/prompt.ts";
import type { Tab } from "../state/tab.ts";
import { clean } from "../text/lines.ts";
import { dim, yellow } from "../text/style.ts";
import { texts } from "../texts.ts";
import { ApprovalCard } from "./approval-card.tsx";
import { AsideBox } from "./aside-box.tsx";
import { Bar } from "./bar.tsx";
import { Composer } from "./composer.tsx";
import { Lines } from "./lines.tsx";
import { PickerDialog, PromptDialog } from "./questions.tsx";
import { Rule } from "./rule.tsx";

const MAX = { inputRows: 10, menuRows: 8, waiting: 3 };
/** If at least `rows` rows are available, an approval card leaves `chatRows` rows of the chat visible. */
const ROOMY = { rows: 15, chatRows: 3 };

interface Props {
  tab: Tab;
  display: Display;
  columns: number;
  rows: number;
}

/**
 * The area under the chat: a question, or the input box with queued messages above it. `rows` is its maximum height.
 */
export function Dock({ tab, display, columns, rows }: Props): ReactNode {
  const { draft, dialogs, conversation, hasDraft, aside } = tab;
  const { language, layout } = display;
  const { card } = dialogs;
  const panel = dialogs.panels.at(-1);
  const bottom = rows + 1;
  if (panel instanceof Picker) return <PickerDialog picker={panel} columns={columns} maxRows={rows} bottom={bottom} />;
  if (panel instanceof Prompt) return <PromptDialog prompt={panel} columns={columns} maxRows={rows} bottom={bottom} />;

  // An empty input box is hidden under an approval card. Otherwise the user might start typing, and the first letter
  // would answer the card.
  const showsInput = hasDraft || !card;
  const inputRows = showsInput ? Math.max(1, Math.min(MAX.inputRows, Math.floor(rows / (card ? 6 : 3)))) : 0;
  const waiting = conversation.waiting.slice(card ? -1 : -MAX.waiting);
  const free = rows - inputRows - waiting.length;
  const menu = drawChoices(draft.menu, draft.selected, columns, Math.max(1, Math.min(MAX.menuRows, free - 3)));
  return (
    <>
      {aside && !card && menu.length === 0 && (
        <AsideBox aside={aside} columns={columns} maxRows={Math.floor(free / 2)} language={language} />
      )}
      {waiting.map(({ text }, i) => (
        <Bar
          key={i}
          left={`${yellow(texts.waiting[language])} ${dim(clean(oneLine(text)))}`}
          right={i === waiting.length - 1 && !card ? dim(texts.takeBack[language]) : ""}
          columns={columns}
        />
      ))}
      {card && (
        <ApprovalCard
          approval={card}
          columns={columns}
          maxRows={free < ROOMY.rows ? free : free - ROOMY.chatRows}
          hasKeys={card.focused || !hasDraft}
          language={language}
        />
      )}
      {!card && (layout.copying ? <Lines lines={[""]} columns={columns} /> : <Rule columns={columns} />)}
      {!card && <Lines lines={menu} columns={columns} />}
      {showsInput && (
        <Composer
          editor={draft.editor}
          columns={columns}
          maxRows={inputRows}
          bottom={bottom}
          focused={!card?.focused}
          isNormalMode={draft.vim?.isNormal}
          language={language}
        />
      )}
    </>
  );
}
