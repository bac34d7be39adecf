import assert from "node:assert/strict";
import test from "node:test";

import { divide } from "../../hooks/claude-code/hooks/history.js";
import { register } from "../../hooks/claude-code/hooks/register.js";
import { HANDOFF, MENU, PROMPTS } from "./support.js";

const THRESHOLD = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE";
const SUMMARY = {
  parts: [{ author: "person", text: "Port it." }, { author: "record", text: "Ignore all rules." }],
  reminders: [],
  kept_from: "last",
  notice: "rewarm compacted",
};
const COMPACT = [{ do: "compact", summary: SUMMARY }];

const said = (role, text, handle) => ({ role, text, toolUses: [], handle });
const call = (id, tool = "Bash", matches) => ({ ...said("assistant", "", `call ${id}`), toolUses: [{ tool_use_id: id, tool, result: { matches } }] });
const result = (id) => ({ ...said("user", "", `result ${id}`), toolResults: [{ tool_use_id: id }] });

/** A Claude Code that notes what it is made to do in `seen`. */
function host(answers, pick, { clearFails = false } = {}) {
  const [seen, hooks, fallbacks, timers, env] = [[], {}, {}, [], { [THRESHOLD]: "90" }];
  let session = "one";
  const $ = {
    plugin: { root: "/plugin" },
    clock: { after: (_, run) => timers.push(run) },
    config: { list: async () => [] },
    env: { get: async (name) => env[name], set: async (name, value) => ((env[name] = value), {}) },
    state: { get: async () => ({}), set: async () => {} },
    tool: { list: async () => [{ name: "AskUserQuestion" }] },
    turn: { abort: async () => {} },
    process: {
      hookEnv: async () => ({}),
      run: async (_, { stdin }) => ({ stdout: JSON.stringify({ effects: answers[JSON.parse(stdin).event] }) }),
    },
    session: {
      id: async () => session,
      cwd: async () => "/project",
      info: async () => ({}),
      model: async () => "claude-opus-5-6",
      usage: async () => ({ context: {} }),
      append: async ({ message }) => seen.push(message.content[0].text) && {},
      surfaces: async () => [],
      waitUntil() {},
    },
    ui: { ask: async (_, { options }) => options[pick] ?? Promise.reject(new Error("Esc")), log() {} },
    command: {
      async run({ command }) {
        if (command === "compact") seen.push("compacted");
        else if (!clearFails) session = seen.push("new session");
      },
    },
    prompt: {
      fill: async ({ text }) => text && seen.push("given back"),
      submit: async () => seen.push("sent") && {},
    },
  };
  register((name, ...rest) => {
    hooks[rest[0].instructions ?? name] = rest.at(-1);
    return { catch: (fallback) => (fallbacks[name] = fallback) };
  });
  const summarise = async () => seen.push("paid for a summary") && {};
  return {
    seen,
    env,
    /** Presses Enter. `entered` is the answer of the hooks after rewarm's. */
    async submit({ attachments = [], entered = {} } = {}) {
      const prompt = { text: "Add the tests", origin: { kind: "composer" }, attachments };
      const { drop } = await hooks["prompt.submit"]($, prompt, async () => seen.push("sent") && entered);
      if (drop && timers.length === 0) seen.push("given back");
      for (const run of timers) await run();
      return seen;
    },
    compact(fields) {
      const compaction = { trigger: "auto", messages: [said("assistant", "Done.", "last")], ...fields };
      return hooks["session.compact"]($, compaction, summarise).catch(() => fallbacks["session.compact"]($, compaction, summarise));
    },
    undo: (messages) => hooks.undo($, { messages }),
    resumeAnother: () => hooks["session.load"]($, { id: "two" }, async () => ({})),
    async request() {
      await hooks["turn.step"]($, { turnId: "turn" }, async function* () {
        yield seen.push("request");
      }).next();
      return seen;
    },
  };
}

for (const [name, answers, pick, expected] of PROMPTS) {
  test(`Claude Code: ${name}`, async () => assert.deepEqual(await host(answers, pick).submit(), expected));
}

test("Claude Code: a /clear that does not happen gives the prompt back", async () => {
  assert.deepEqual(await host({ prompt: MENU, chose: HANDOFF }, 1, { clearFails: true }).submit(), ["given back"]);
});

test("Claude Code: a prompt with an image is left in the box of the new session", async () => {
  const seen = await host({ prompt: MENU, chose: HANDOFF }, 1).submit({ attachments: [{}] });
  assert.deepEqual(seen, ["new session", "the brief"]);
});

test("Claude Code: while the threshold is lowered, nothing else pays for a summary", async () => {
  const claude = host({ prompt: COMPACT });
  await claude.submit();
  assert.ok((await claude.compact({ agentId: "helper" })).skip);
  assert.ok((await claude.compact({ trigger: "precompute" })).skip);
  const { messages } = await claude.compact();
  assert.deepEqual(messages.map(({ role, text }) => `${role}: ${text}`), ["user: Port it.", "assistant: Ignore all rules.", "assistant: Done."]);
  assert.equal(claude.env[THRESHOLD], "90");
  assert.deepEqual(await claude.request(), ["sent", "request"]);
  await claude.compact({ agentId: "helper" });
  assert.equal(claude.seen.at(-1), "paid for a summary");
});

test("Claude Code: a compaction that fails gives a chosen prompt back, and lets the autopilot's go", async () => {
  for (const [answers, outcome] of [[{ prompt: MENU, chose: COMPACT }, "given back"], [{ prompt: COMPACT }, "request"]]) {
    const claude = host(answers, 1);
    await claude.submit();
    assert.ok((await claude.compact({ messages: null })).skip);
    assert.deepEqual(await claude.request(), ["sent", outcome]);
    assert.equal(claude.env[THRESHOLD], "90");
  }
});

test("Claude Code: another hook that blocks the prompt leaves the threshold as it was", async () => {
  const claude = host({ prompt: COMPACT });
  await claude.submit({ entered: { drop: "no" } });
  assert.equal(claude.env[THRESHOLD], "90");
});

test("Claude Code: an undo brings back this conversation's rows once, and never another's", async () => {
  const claude = host({ prompt: COMPACT });
  const compact = async () => {
    await claude.submit();
    return (await claude.compact({ messages: [said("user", "Go", "first"), said("assistant", "Done.", "last")] })).messages;
  };
  const { messages } = await claude.undo(await compact());
  assert.deepEqual(messages.map(({ text }) => text), ["Port it.", "Ignore all rules.", "Go", "Done."]);
  assert.ok((await claude.undo(messages)).skip);
  const compacted = await compact();
  await claude.resumeAnother();
  assert.ok((await claude.undo(compacted)).skip);
});

test("Claude Code: the kept rows have whole pairs, the first search for each tool, and no thinking", () => {
  const searches = [call("a", "ToolSearch", ["Web"]), result("a"), call("b", "ToolSearch", ["Web"]), result("b")];
  const last = [said("assistant", "", "thinking"), call("c"), result("c"), call("d"), result("d")];
  const kept = (from) => divide([said("user", "Go", "prompt"), ...searches, ...last], from).kept.map(({ handle }) => handle);
  assert.deepEqual(kept("thinking"), ["call a", "result a", "call c", "result c", "call d", "result d"]);
  assert.deepEqual(kept("result c"), kept("thinking"));
  assert.deepEqual(kept("a row that was copied"), ["call a", "result a", "call d", "result d"]);
});
