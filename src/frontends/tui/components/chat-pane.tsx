import type { ReactNode } from "react";
import type { Look } from "../draw/look.ts";
import type { ChatWindow } from "../state/chat-window.ts";
import type { ConversationView } from "../state/conversation-view.ts";
import { Viewport } from "./viewport.tsx";

interface Props {
  view: ConversationView;
  window: ChatWindow;
  look: Look;
  /** The maximum height available. */
  rows: number;
}

export function ChatPane({ view, window, look, rows }: Props): ReactNode {
  const { scroller } = window;
  const lines = window.lines(view, look, rows);
  const onHeight = (height: number): void => {
    scroller.height = height;
  };
  return <Viewport lines={lines} columns={look.columns} keep={scroller.top ? "first" : "last"} onHeight={onHeight} />;
}
