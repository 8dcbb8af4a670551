import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** A web server on loopback, which notes each request. */
export async function site(answer) {
  const hits = [];
  const server = createServer((request, response) => {
    hits.push({ url: request.url, headers: request.headers });
    answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address();
  return { port, hits, url: `http://127.0.0.1:${port}`, rule: `host:localhost:${port}` };
}
