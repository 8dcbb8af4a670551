import { type ReactNode, useSyncExternalStore } from "react";
import type { Look } from "../draw/look.ts";
import type { ChatWindow } from "../state/chat-window.ts";
import type { ConversationView } from "../state/conversation-view.ts";
import type { Pacer } from "../state/pacer.ts";
import { Viewport } from "./viewport.tsx";

interface Props {
  view: ConversationView;
  window: ChatWindow;
  pacer: Pacer;
  look: Look;
  /** The maximum height available. */
  rows: number;
}

/** The only component that is drawn in every frame. The others wait for a full frame. */
export function ChatPane({ view, window, pacer, look, rows }: Props): ReactNode {
  useSyncExternalStore(pacer.subscribe, () => pacer.frame);
  const { scroller } = window;
  const lines = window.lines(view, look, rows);
  const onHeight = (height: number): void => {
    scroller.height = height;
  };
  return <Viewport lines={lines} columns={look.columns} keep={scroller.top ? "first" : "last"} onHeight={onHeight} />;
}
