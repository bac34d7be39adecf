import assert from "node:assert/strict";
import test from "node:test";

import { register } from "../../hooks/claude-code/hooks/register.js";
import { HANDOFF, MENU, PROMPTS } from "./support.js";

/** Presses Enter, and gives what the host saw. */
async function submit(answers, pick, { clearFails = false, attachments = [] } = {}) {
  const [seen, hooks, timers] = [[], {}, []];
  let session = "one";
  const $ = {
    plugin: { root: "/plugin" },
    clock: { after: (_, run) => timers.push(run) },
    tool: { list: async () => [{ name: "AskUserQuestion" }] },
    process: {
      hookEnv: async () => ({}),
      run: async (_, { stdin }) => ({ stdout: JSON.stringify({ effects: answers[JSON.parse(stdin).event] }) }),
    },
    session: {
      id: async () => session,
      cwd: async () => "/project",
      info: async () => ({}),
      append: async ({ message }) => seen.push(message.content[0].text) && {},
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
  register((name, hook) => (hooks[name] = hook));
  const prompt = { text: "Add the tests", origin: { kind: "composer" }, attachments };
  const { drop } = await hooks["prompt.submit"]($, prompt, async () => seen.push("sent") && {});
  if (drop && timers.length === 0) seen.push("given back");
  for (const run of timers) await run();
  return seen;
}

for (const [name, answers, pick, expected] of PROMPTS) {
  test(`Claude Code: ${name}`, async () => assert.deepEqual(await submit(answers, pick), expected));
}

test("Claude Code: a /clear that does not happen gives the prompt back", async () => {
  assert.deepEqual(await submit({ prompt: MENU, chose: HANDOFF }, 1, { clearFails: true }), ["given back"]);
});

test("Claude Code: a prompt with an image is left in the box of the new session", async () => {
  const seen = await submit({ prompt: MENU, chose: HANDOFF }, 1, { attachments: [{}] });
  assert.deepEqual(seen, ["new session", "the brief"]);
});
