import { expect, test } from "vitest";
import { DONE, refuse } from "../support/endpoint.ts";
import { newMemory, said, start, user } from "./support.ts";

const image = (name) => `data:image/png;base64,${name}`;
const showing = (...names) => user("Look", { images: names.map(image) });

test.each([
  refuse(400, "Could not process image"),
  refuse(400, "Unsupported image_url: the file is damaged"),
  refuse(400, "Invalid parameter"),
  refuse(400, "Input data may contain inappropriate content"),
  refuse(404, "No endpoints found that support image input"),
  refuse(413, "Payload too large"),
  refuse(500, "image input is not supported - hint: you may need to provide the mmproj"),
  refuse(500, "Internal error", { "retry-after": "0" }),
])(
  "after the refusal $status $body, only that image is left out, and the user and the model are told",
  async (refusal) => {
    const memory = newMemory();
    const { ask, server, notices } = await start(
      (body) => (JSON.stringify(body).includes("TORN") ? refusal : DONE),
      {},
      memory,
    );
    const history = [showing("TORN")];
    await ask(history);
    expect(server.last.raw).toContain("An image is left out");
    expect(notices).toMatchObject([{ about: "imagesRefused", count: 1 }]);
    const before = server.requests.length;
    await ask([...history, said({ text: "Hm" }), showing("GOOD")]);
    expect({
      requests: server.requests.length - before,
      sendsGoodImage: server.last.raw.includes("GOOD"),
      lessons: memory.all(),
    }).toEqual({ requests: 1, sendsGoodImage: true, lessons: [] });
  },
);

test("among several images, the one that causes the refusal is found", async () => {
  const { ask, server } = await start((body) => (JSON.stringify(body).includes("TORN") ? refuse(400, "Bad") : DONE));
  await ask([showing("ONE", "TORN", "TWO")]);
  expect(server.last.raw).toMatch(/ONE.*TWO/);
});

test("an image is not excluded if the request is still refused without it", async () => {
  const { ask, server, notices } = await start([refuse(400, "No"), refuse(400, "No"), DONE]);
  const history = [showing("GOOD")];
  await expect(ask(history)).rejects.toThrow("No");
  await ask(history);
  expect({ sendsImage: server.last.raw.includes("GOOD"), notices }).toEqual({ sendsImage: true, notices: [] });
});

const countImages = (body) => JSON.stringify(body).split("data:image").length - 1;

test.each([
  refuse(413, "Request exceeds the maximum size"),
  refuse(400, "At least one of the image dimensions exceed max allowed size for many-image requests: 2000 pixels"),
  refuse(400, "Invalid parameter"),
])("past a limit that is refused as $body, the oldest images make room for each new one", async (refusal) => {
  const { ask, server, notices } = await start((body) => (countImages(body) > 4 ? refusal : DONE));
  const history = [];
  for (let n = 1; n <= 9; n++) {
    history.push(showing(`SHOT${n}`));
    await ask([...history]);
    expect(server.last.raw).toContain(`SHOT${n}`);
    history.push(said({ text: "Seen." }));
  }
  expect(server.last.raw).toContain("to make room");
  expect(new Set(notices.map(({ about }) => about))).toEqual(new Set(["oldImagesDropped"]));
});

test("if there are too many images at once, as after a resume, the newest are sent", async () => {
  const refusal = refuse(400, "At most 2 image(s) may be provided in one request.");
  const { ask, server } = await start((body) => (countImages(body) > 2 ? refusal : DONE));
  await ask([showing(...Array.from({ length: 9 }, (_, n) => `SHOT${n}`))]);
  expect(server.last.raw.match(/SHOT\d/g)).toEqual(["SHOT7", "SHOT8"]);
});
