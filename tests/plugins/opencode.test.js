import assert from "node:assert/strict";
import test from "node:test";

import { HANDOFF, IN_ROLES, MENU, PROMPTS, SUMMARY, load, until } from "./support.js";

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
    listed: () => undefined,
    attend() {},
    setFooter() {},
    isSubagent: () => false,
    isIdle: () => true,
    isTaken: () => false,
    runsInUi: () => false,
    dispatch: (command) => command === "prompt.submit" && seen.push("sent"),
    toast: (text) => /not sent|nothing was sent/.test(text) && seen.push("given back"),
    ask: async (_, options) => options[pick]?.value,
    createSession: async () => seen.push("new session") && "two",
    open: (next) => ([session, host.renderer.currentFocusedEditor] = [next, newBox()]),
    supply: async (_, text) => seen.push(text),
    compact: async () => seen.push("compacted") && onEvent({ event: "compacted", supplied: false }, session),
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
  const answers = {
    prompt: MENU,
    chose: [{ do: "compact", summary: null }],
    compacted: [{ do: "supply", text: "rules" }],
  };
  assert.deepEqual(await submit(t, answers, 1), ["compacted", "rules", "sent"]);
});

test("OpenCode: a compaction that the server refuses gives the prompt back", async (t) => {
  const compact = () => Promise.reject(new Error("RPC is unavailable"));
  const answers = { prompt: MENU, chose: [{ do: "compact", summary: SUMMARY }] };
  assert.deepEqual(await submit(t, answers, 1, { compact }), ["given back"]);
});

class Message {
  constructor(fields) {
    Object.assign(this, fields);
  }
}

/** The server half, in a session whose next compaction has the id "queued" unless `running` says otherwise. */
async function fakeServer(t, answers, session = {}) {
  const [hooks, queued] = [{}, []];
  const hook = async (name, run) => (hooks[name] = (event) => run(Object.assign(event, { sessionID: "one" })));
  const running = { id: "queued", type: "compaction", status: "running", reason: "manual" };
  await (
    await load(t, "opencode", "index.js", answers)
  ).default.setup({
    location: { directory: "/project" },
    model: { list: async () => ({ data: [] }), default: async () => ({}) },
    rpc: { register: async (_, methods) => (hooks.rpc = methods) },
    tool: { hook },
    session: {
      hook,
      get: async () => ({ time: {}, ...session }),
      context: async () => [running],
      compact: async () => queued.push("compaction") && { id: "queued" },
    },
  });
  async function compact(messages = []) {
    const event = { messages };
    await hooks.compaction(event);
    return event.result;
  }
  return { hooks, queued, running, compact };
}

test("OpenCode's server: a chosen summary needs no binary, and serves only its own compaction", async (t) => {
  const { hooks, running, compact } = await fakeServer(t, {});
  await hooks.rpc.compact({ sessionID: "one", summary: SUMMARY });
  assert.equal((await compact()).summary, SUMMARY.notice);
  assert.equal(await compact(), undefined);
  await hooks.rpc.compact({ sessionID: "one", summary: SUMMARY });
  running.id = "typed later";
  assert.equal(await compact(), undefined);
});

test("OpenCode's server: autopilot leaves subagents, mid-turn prompts and unwatched steps alone", async (t) => {
  const due = [{ do: "compact", summary: SUMMARY }];
  for (const [session, prompt, compactions] of [
    [{}, due, 1],
    [{}, [{ do: "watch" }], 1],
    [{}, [], 0],
    [{ parentID: "parent" }, due, 0],
    [{ time: { idle: 1, busy: 2 } }, due, 0],
  ]) {
    const { hooks, queued } = await fakeServer(t, { prompt, step: due }, session);
    await hooks.prompt({ prompt: { text: "Add the tests" } });
    await hooks["execute.after"]({});
    assert.equal(queued.length, compactions, JSON.stringify([session, prompt]));
  }
});

test("OpenCode's server: the model gets the brief in roles, then the last exchange without its thinking", async (t) => {
  const { hooks, compact } = await fakeServer(t, { compacting: [{ do: "summarise", summary: SUMMARY }] });
  const call = { type: "tool-call", id: "call" };
  const { metadata } = await compact([
    { id: "old", role: "user", content: [{ type: "text", text: "Old" }] },
    {
      id: "last",
      role: "assistant",
      content: [
        { type: "reasoning", text: "Hm." },
        { ...call, providerMetadata: { item: 1 } },
      ],
    },
    { role: "system", content: [{ type: "text", text: "The date changed" }] },
  ]);
  const messages = [new Message({ role: "user", metadata })];
  await hooks.context({ messages });
  assert.deepEqual(
    messages.slice(0, -1).map(({ role, content }) => [role, content[0].text]),
    IN_ROLES,
  );
  assert.deepEqual(messages.at(-1), new Message({ id: "last", role: "assistant", content: [call] }));
  assert.equal(metadata.recent, SUMMARY.text);
});
