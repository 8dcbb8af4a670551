import { channel } from "node:diagnostics_channel";

/**
 * A front end publishes its name here when a turn ends, as the code that it needs has then been compiled.
 * The launcher listens. It is bundled apart, so they meet by the channel's name.
 */
export const warmedUp = channel("reins:warmed-up");
