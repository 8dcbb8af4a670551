import { expect, test } from "vitest";
import { runUserCommand } from "../../src/session/user-command.ts";
import { bench } from "../support/bench.ts";
import { DONE } from "../support/endpoint.ts";

const files = {
  "a.txt": "alpha",
  "my notes.md": "notes",
  "pkg/@scope/x.ts": "x",
  "shot.png": Buffer.from([137, 80, 78, 71, 13, 10, 26, 10]),
  "data.bin": Buffer.from([0, 1, 2]),
  ".env": "A=1",
};

test.each([
  ["see @a.txt, and @a.txt.", ["a.txt"], 0],
  ["看看@a.txt这个文件", ["a.txt"], 0],
  ['(@"my notes.md") @pkg/@scope/x.ts', ["my notes.md", "pkg/@scope/x.ts"], 0],
  ["me@a.txt @a.txt.bak @nobody", [], 1],
  ["@pkg @pkg/@scope/", ["pkg/", "pkg/@scope/"], 0],
  ["@a.txt:1-5 @a.txt:7", ["a.txt:1-5"], 1],
  ["@.env @data.bin @a.txt", ["a.txt"], 2],
])("%j attaches %j with %d notices", async (text, names, notices) => {
  const { workspace, warnings } = await bench([], { files });
  const attached = await workspace.attach(text);
  expect([attached.map(({ name }) => name), warnings.length]).toEqual([names, notices]);
});

test("files, images and the output of the user's own command go along with the message", async () => {
  const { conversation, workspace, endpoint } = await bench([DONE], { files });
  const text = "Compare @a.txt with @shot.png";
  const { outcome, attachment } = await runUserCommand("echo mine; exit 3", conversation.agent, {
    signal: new AbortController().signal,
    show() {},
  });
  expect(outcome).toMatchObject({ status: "failed", exitCode: 3 });
  await conversation.send({ text, attachments: [...(await workspace.attach(text)), attachment] });
  const [words, image] = endpoint.last.body.messages.at(-1).content;
  expect(words.text).toMatch(/^Compare .*name="a.txt">\nalpha.*name="\$ echo mine; exit 3">\nexit code 3\nmine/s);
  expect(image.image_url.url).toBe("data:image/png;base64,iVBORw0KGgo=");
});

test.each([
  ["chart.jpg", "\x89PNG\r\n\x1a\n", "image/png"],
  ["photo.PNG", "\xff\xd8\xff\xe0\0\x10JFIF\0\x01", "image/jpeg"],
  ["download", "GIF89a\x01\0", "image/gif"],
  ["pic.png", "RIFF\0\0\0\0WEBPVP8 ", "image/webp"],
  ["page.png", "<html>Sign in first</html>", undefined],
  ["empty.jpg", "", undefined],
])("the image %s goes under the type of its bytes, or not at all", async (name, bytes, type) => {
  const { workspace, warnings } = await bench([], { files: { [name]: Buffer.from(bytes, "latin1") } });
  const [attached] = await workspace.attach(`@${name}`);
  expect(attached?.image.split(";")[0]).toBe(type && `data:${type}`);
  expect(warnings).toEqual(type ? [] : [expect.stringContaining("not PNG, JPEG")]);
});

test.each(["@n.txt:2-3", "@n.txt#L2-L3", "看看@n.txt：2-3这两行", '@"n.txt":2-3'])(
  "%s attaches those lines",
  async (text) => {
    const { workspace } = await bench([], { files: { "n.txt": "1\n2\n3\n4\n" } });
    expect(await workspace.attach(text)).toEqual([{ name: "n.txt:2-3", text: "2\n3" }]);
  },
);
