// Plans a goal and carries it out in ./workspace. The endpoint comes from the environment or .env, as for the command.
import { createAgent } from "reins";

const goal = process.argv[2] ?? "Write today's date to today.txt, then read the file back to check it.";

// With no `approve` function, whatever would ask, such as a command, is denied.
const agent = await createAgent({ workspace: "workspace", onNotice: console.error });

agent.tools.register({
  name: "today",
  description: "Get today's date in UTC.",
  readOnly: true,
  handler: () => new Date().toISOString().slice(0, 10),
});

agent.subscribe((event) => {
  if (event.type === "result") console.error(`${event.name}: ${event.status}`);
});

try {
  const { steps } = await agent.workflow(goal);
  for (const [i, { step, result }] of steps.entries()) console.log(`${i + 1}. ${step}\n   ${result}`);
} finally {
  await agent.close();
}
