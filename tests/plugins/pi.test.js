import assert from "node:assert/strict";
import test from "node:test";

import { HANDOFF, IN_ROLES, MENU, PROMPTS, SUMMARY, load } from "./support.js";

const IMAGE = { type: "image" };

async function fakePi(t, answers, picks, { newSessionFails = false } = {}) {
  const [seen, handlers, commands, running] = [[], {}, {}, []];
  const sendMessage = ({ content }) => seen.push(content);
  const ctx = {
    mode: "tui",
    hasUI: true,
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
  return { seen, submit, ctx, emit: (name, event) => handlers[name](event, ctx) };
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
  const { seen, submit } = await fakePi(t, { prompt: MENU, chose: [{ do: "compact", summary: SUMMARY }] }, [1]);
  await submit("Add the tests");
  assert.deepEqual(seen, ["the brief", "sent"]);
});

test("Pi: the images of a prompt that was given back go only with its words", async (t) => {
  for (const [next, images] of [
    ["Compare this, please", [IMAGE]],
    ["Something else", undefined],
  ]) {
    const { submit } = await fakePi(t, { prompt: MENU }, [undefined, 0]);
    await submit("Compare this", [IMAGE]);
    assert.deepEqual((await submit(next)).images, images);
  }
});

test("Pi: with no answer, /compact brief is cancelled and any other compaction is Pi's", async (t) => {
  const { emit } = await fakePi(t, {}, []);
  const compact = (customInstructions) => emit("session_before_compact", { reason: "manual", customInstructions });
  assert.deepEqual(await compact(" Brief "), { cancel: true });
  assert.equal(await compact("brief the tests only"), undefined);
});

test("Pi: a step is reported only in a turn that is watched", async (t) => {
  for (const [prompt, compactions] of [
    [[], undefined],
    [[{ do: "watch" }], 1],
  ]) {
    const { submit, emit } = await fakePi(t, { prompt, step: [{ do: "compact", summary: SUMMARY }] }, []);
    await submit("Add the tests");
    const result = await emit("turn_end", { outcome: "completed", toolResults: [{}], entries: [] });
    assert.equal(result?.entries.length, compactions);
  }
});

test("Pi: the brief is sent in roles, and only the kept replies lose their thinking", async (t) => {
  const { ctx, emit } = await fakePi(t, {}, []);
  ctx.sessionManager.getBranch = () => [{ type: "compaction", details: { rewarm: SUMMARY } }];
  const reply = (timestamp) => ({
    role: "assistant",
    timestamp,
    content: [
      { type: "thinking", text: "Hm." },
      { type: "text", text: "Done." },
    ],
  });
  const { messages } = await emit("context_with_system", {
    messages: [{ role: "compactionSummary", timestamp: 2 }, reply(1), reply(3)],
  });
  const sent = messages.map(({ role, content }) => [role, content.map(({ text }) => text).join("")]);
  assert.deepEqual(sent, [...IN_ROLES, ["assistant", "Done."], ["assistant", "Hm.Done."]]);
});
