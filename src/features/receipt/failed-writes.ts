import { type Event, unwrapEvent } from "../../core/events.ts";

const FILE_TOOLS = ["write_file", "edit_file"];

export function isFailedWrite(logged: Event): boolean {
  const event = unwrapEvent(logged);
  return event.type === "result" && FILE_TOOLS.includes(event.name) && event.status !== "ok";
}
