import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { UserError } from "../../util/phrase.ts";
import { clip } from "../../util/text.ts";
import { texts } from "./texts.ts";

interface Answer {
  code: string;
  /** The issuer that the response claims to come from. */
  iss?: string;
}

export interface AnswerListener {
  redirectUrl: string;
  state: string;
  answer: Promise<Answer>;
  paste(address: string | undefined): void;
  fail(error: unknown): void;
  close(): void;
}

/** Listens on a loopback port for the browser's redirect after the login. */
export async function listenForAnswer(port = 0): Promise<AnswerListener> {
  const state = randomUUID();
  let succeed: (answer: Answer) => void;
  let fail: (error: unknown) => void = () => {};
  const answer = new Promise<Answer>((resolve, reject) => {
    succeed = resolve;
    fail = reject;
  });
  // Avoid an unhandled rejection if the login fails before anyone awaits the answer.
  answer.catch(() => {});

  /** Returns false if the URL is not the redirect of this login. */
  const take = (address: string): boolean => {
    const query = new URLSearchParams(/\?([^#]*)/.exec(address)?.[1]);
    if (query.get("state") !== state) return false;
    const code = query.get("code");
    if (code) succeed({ code, iss: query.get("iss") ?? undefined });
    else fail(new UserError(texts.loginRefused(clip(query.get("error_description") ?? query.get("error") ?? "", 200))));
    return true;
  };
  const server = createServer((request, response) => {
    const taken = take(request.url ?? "");
    response.writeHead(taken ? 200 : 400, { "content-type": "text/plain; charset=utf-8", connection: "close" });
    response.end(Object.values(taken ? texts.backToTerminal : texts.notThisLogin).join("\n"));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  // Other assistants use "localhost" for a manually registered client, so its redirect URI uses that name.
  const host = port ? "localhost" : "127.0.0.1";
  return {
    redirectUrl: `http://${host}:${(server.address() as AddressInfo).port}/callback`,
    state,
    answer,
    fail,
    paste(address) {
      if (!address) fail(new UserError(texts.loginGivenUp));
      else if (!take(address.trim().replace(/^["'<]|["'>]$/g, ""))) fail(new UserError(texts.notThisLogin));
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
