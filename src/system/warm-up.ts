import { channel } from "node:diagnostics_channel";

/**
 * A front end publishes its name on this channel when a turn ends, because the code that it needs is compiled by then.
 * The launcher subscribes. It is in a separate bundle, so the two share only the channel's name.
 */
export const warmedUp = channel("reins:warmed-up");
