import assert from "node:assert/strict";
import test from "node:test";

import { HANDOFF, MENU, PROMPTS, load, until } from "./support.js";

/** Presses Enter, and gives what the host saw until the prompt was sent or given back. */
async function submit(t, answers, pick, changes = {}) {
  const seen = [];
  const newBox = () => ({ plainText: "Add the tests", traits: { role: "prompt" } });
  let [session, onSubmit, onEvent] = ["one"];
  const host = {
    renderer: { currentFocusedEditor: newBox() },
    session: () => session,
    folder: () => "/project",
    model: () => undefined,
    isSubagent: () => false,
    isIdle: () => true,
    isTaken: () => false,
    runsInUi: () => false,
    dispatch: (command) => command === "prompt.submit" && seen.push("sent"),
    toast: (text) => /not sent|nothing was sent/.test(text) && seen.push("given back"),
    ask: async (_, options) => options[pick]?.choice,
    createSession: async () => seen.push("new session") && "two",
    open: (next) => ([session, host.renderer.currentFocusedEditor] = [next, newBox()]),
    supply: async (_, text) => seen.push(text),
    compact: async () => seen.push("compacted") && onEvent("compacted", session),
    onSubmit: (handle) => (onSubmit = handle),
    addCommands() {},
    onEvent: (handle) => (onEvent = handle),
    ...changes,
  };
  const close = (await load(t, "opencode", "flow.js", answers)).connect(host);
  if (!onSubmit()) seen.push("sent");
  await until(() => ["sent", "given back"].includes(seen.at(-1))).finally(close);
  return seen;
}

for (const [name, answers, pick, expected] of PROMPTS) {
  test(`OpenCode: ${name}`, async (t) => assert.deepEqual(await submit(t, answers, pick), expected));
}

test("OpenCode: a brief that cannot be supplied gives the prompt back", async (t) => {
  const supply = () => Promise.reject(new Error("the server is gone"));
  assert.deepEqual(await submit(t, { prompt: MENU, chose: HANDOFF }, 1, { supply }), ["new session", "given back"]);
});

test("OpenCode: the reminder after a compaction goes before the prompt", async (t) => {
  const answers = { prompt: MENU, chose: [{ do: "compact", summary: null }], compacted: [{ do: "supply", text: "rules" }] };
  assert.deepEqual(await submit(t, answers, 1), ["compacted", "rules", "sent"]);
});
