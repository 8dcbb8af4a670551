import { describe, expect, test } from "vitest";
import { call, DONE } from "../../support/endpoint.ts";
import { open } from "./screen.ts";

const GIVE_BACK = "\x1d";

describe.skipIf(process.platform === "win32")("the keyboard of a job", () => {
  test("goes to the user and back, and the model sees nothing of what was typed", async () => {
    const command = 'read -p "Code: " code; printf "\\033]52;c;QQ==\\007"; read -p "Next? " a; echo "was $code"';
    const script = [
      call("run_command", { command, interactive: true }),
      { text: "Type it." },
      call("job", { id: 1, action: "input", text: "\n" }),
      DONE,
    ];
    const { ui, endpoint } = await open(script, { args: ["--mode", "full"] });
    await ui.say("Go.");
    await ui.idle("Type it.");
    await ui.press(GIVE_BACK);
    await ui.until("back to Reins");
    await ui.say("plum-4471");
    await ui.until(/Code: plum-4471\s+Next\?/);
    await ui.press(GIVE_BACK);
    await ui.idle("Type it.");
    await ui.say("Typed.");
    await ui.idle(DONE.text);
    expect(endpoint.last.raw).toContain("was [typed by the user]");
    expect(endpoint.last.raw).not.toContain("plum");
    expect(ui.raw).not.toContain("\x1b]52;");
  });

  test.each([
    ["the screen", [], "›", "back to Reins"],
    ["--plain", ["--plain"], ">", "/back"],
  ])("goes to the user's own command when it asks, in %s", async (_, args, ready, hint) => {
    const { ui, endpoint } = await open([DONE], { args, ready });
    await ui.say('!echo BEFORE$((1+1)); read -p "Name? " name; echo "Hello, $name"');
    await ui.until(hint);
    await ui.say("Grace");
    await ui.until((text) => text.includes("Hello, Grace") && text.includes("next message"));
    await ui.say("Go.");
    await ui.until(DONE.text);
    expect(endpoint.last.raw).toContain("BEFORE2");
    expect(endpoint.last.raw).not.toContain("Grace");
  });
});
