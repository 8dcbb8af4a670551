import { messageOf } from "../core/text.ts";
import { doctor } from "../i18n/doctor.ts";
import { UserError } from "../i18n/phrase.ts";

/** Loaded on first use, so that whatever needs no lock, such as `doctor`, still runs where its binary is missing. */
export function loadLocks(): typeof import("fs-native-extensions") {
  try {
    return require("fs-native-extensions");
  } catch (error) {
    throw new UserError(doctor.doesNotRun("fs-native-extensions", messageOf(error).split("\n")[0] ?? ""));
  }
}
