// A program that uses the built library, and calls whichever method the benchmark names.
const { createAgent } = await import(new URL("../../dist/index.mjs", import.meta.url));

const agent = await createAgent({ mode: "auto" });
process.on("message", async ([method, ...args]) => process.send(await agent[method](...args)));
process.on("disconnect", () => agent.close());
process.send("ready");
