import { warmedUp } from "../../system/warm-up.ts";
import type { Conversation } from "../conversation.ts";

/** Publishes the end of each turn. A turn that ran tools is a kind of its own, because it needs much more code. */
export function announceWarmUp({ events }: Conversation): void {
  let work = "answer";
  events.listen(({ type }) => {
    if (type === "result") work = "tools";
    if (type === "ended") warmedUp.publish(work);
  });
}
