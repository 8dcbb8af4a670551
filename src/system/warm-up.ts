import { channel } from "node:diagnostics_channel";

/**
 * Carries the name of a kind of work that has just been done, so that the code which it needs is compiled by now.
 * The launcher subscribes, and saves that code. It is in a separate bundle, so the two share only the channel's name.
 */
export const warmedUp = channel("reins:warmed-up");
