import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    // Generous, because no test measures speed and many start real processes.
    testTimeout: 60_000,
    // Much of their time is spent waiting, so even two cores are best used by several at once.
    maxWorkers: Math.max(4, availableParallelism()),
    // A new process for each file would load all of src/ again, which costs about a second of CPU each time.
    // So files share their process, and a test must restore whatever it changes in it.
    isolate: false,
    unstubEnvs: true,
    expect: { requireAssertions: true },
  },
});
