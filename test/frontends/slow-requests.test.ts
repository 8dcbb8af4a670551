import { expect, onTestFinished, test, vi } from "vitest";
import { Log } from "../../src/core/log.ts";
import { reportSlowRequests } from "../../src/frontends/headless/slow-requests.ts";

test("a slow request is reported until its reply comes, also after a background job has ended", () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => {
    vi.useRealTimers();
    stderr.mockRestore();
  });
  const log = new Log();
  reportSlowRequests(log, "en");

  log.append({ type: "request", model: "m", host: "h", tokens: 100 });
  log.append({ type: "notice", about: "jobEnded", of: 1, job: 1, command: "make", exit: { code: 0 } });
  vi.advanceTimersByTime(60_000);
  expect(stderr).toHaveBeenCalledTimes(2);

  log.append({ type: "reply", text: "Done.", calls: [], usage: {} });
  vi.advanceTimersByTime(60_000);
  expect(stderr).toHaveBeenCalledTimes(2);
});
