import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    // Generous, because no test measures speed and many start real processes.
    testTimeout: 60_000,
    expect: { requireAssertions: true },
  },
});
