import { attachTo } from "../../session/attached.ts";
import type { Checkout } from "../../session/checkout.ts";
import { HeadReader } from "../../system/git/head.ts";

/** How long the branch name is cached. The screen asks for it in every frame. */
const MAX_AGE_MS = 500;

const stateOf = attachTo(({ settings }: Checkout) => ({
  reader: new HeadReader(settings.workspace, settings.env),
  readAt: Number.NEGATIVE_INFINITY,
  name: "",
}));

/** The branch, or the start of the commit's id if HEAD is detached. Empty outside a repository. */
export function readBranchName(checkout: Checkout): string {
  const state = stateOf(checkout);
  if (performance.now() - state.readAt < MAX_AGE_MS) return state.name;
  const { branch, commit = "" } = state.reader.read()?.head ?? {};
  state.name = branch ?? commit.slice(0, 7);
  state.readAt = performance.now();
  return state.name;
}
