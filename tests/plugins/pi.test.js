import assert from "node:assert/strict";
import test from "node:test";

import { HANDOFF, MENU, PROMPTS, load } from "./support.js";

const IMAGE = { type: "image" };

async function fakePi(t, answers, picks, { newSessionFails = false } = {}) {
  const [seen, handlers, commands, running] = [[], {}, {}, []];
  const sendMessage = ({ content }) => seen.push(content);
  const ctx = {
    mode: "tui",
    cwd: "/project",
    sessionManager: { getSessionId: () => "one", getSessionFile: () => "/log", getLeafId: () => "leaf" },
    isIdle: () => true,
    ui: {
      select: async (_, labels) => labels[picks.shift()],
      onTerminalInput: () => () => {},
      notify() {},
      getEditorText: () => "",
      setEditorText: () => seen.push("given back"),
    },
    async compact({ onComplete }) {
      const supplied = await handlers.session_before_compact({ preparation: {} }, ctx);
      seen.push(supplied?.compaction.summary ?? "compacted");
      onComplete();
    },
    async newSession({ withSession }) {
      if (newSessionFails) throw new Error("the disk is full");
      seen.push("new session");
      await withSession({ ...ctx, sendMessage, sendUserMessage: async () => seen.push("sent") });
      return { cancelled: false };
    },
  };
  (await load(t, "pi", "index.js", answers)).default({
    on: (name, handler) => (handlers[name] = handler),
    registerCommand: (name, { handler }) => (commands[`/${name}`] = handler),
    sendMessage,
    sendUserMessage: (command) => running.push(commands[command]("", ctx)),
  });
  async function submit(text, images) {
    const result = await handlers.input({ text, images, source: "interactive" }, ctx);
    await Promise.all(running);
    if (result.action !== "handled") seen.push("sent");
    return result;
  }
  return { seen, submit };
}

for (const [name, answers, pick, expected] of PROMPTS) {
  test(`Pi: ${name}`, async (t) => {
    const { seen, submit } = await fakePi(t, answers, [pick]);
    await submit("Add the tests");
    assert.deepEqual(seen, expected);
  });
}

test("Pi: a new session that fails gives the prompt back", async (t) => {
  const { seen, submit } = await fakePi(t, { prompt: MENU, chose: HANDOFF }, [1], { newSessionFails: true });
  await submit("Add the tests");
  assert.deepEqual(seen, ["given back"]);
});

test("Pi: the chosen summary is used even if the binary then fails", async (t) => {
  const { seen, submit } = await fakePi(t, { prompt: MENU, chose: [{ do: "compact", summary: "the brief" }] }, [1]);
  await submit("Add the tests");
  assert.deepEqual(seen, ["the brief", "sent"]);
});

test("Pi: the images of a prompt that was given back go only with its words", async (t) => {
  for (const [next, images] of [["Compare this, please", [IMAGE]], ["Something else", undefined]]) {
    const { submit } = await fakePi(t, { prompt: MENU }, [undefined, 0]);
    await submit("Compare this", [IMAGE]);
    assert.deepEqual((await submit(next)).images, images);
  }
});
