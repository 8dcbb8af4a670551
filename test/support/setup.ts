import fc from "fast-check";

fc.configureGlobal({ seed: Number(process.env.TEST_SEED ?? 20261225) });

// No test may find the developer's own endpoint, key, proxy or choice of no colour.
for (const name of Object.keys(process.env)) {
  if (/^(REINS|TAOTOKEN|OPENAI)_|_proxy$|^NO_COLOR$/i.test(name)) delete process.env[name];
}
