// What happens between Enter and the request: the menu, and the reset that is chosen from it or by the autopilot.

/** @import { EngineInterface, Hooks, PromptSubmitInput } from "claude-code" */
/** @import { Effect, MenuOption } from "../../protocol" */

import { tellWhenIdle } from "./binary.js";
import { beginTurn, compactBeforeRequest, compactNow, finish } from "./compaction.js";
import { afterMenu, carryOut, find, notSent } from "./effects.js";
import { contents, takeUnattached } from "./mentions.js";
import { say } from "./screen.js";

/**
 * @param {EngineInterface} $
 * @param {string} title
 * @param {MenuOption[]} options
 */
async function ask($, title, options) {
  const picked = await $.ui.ask(title, { header: "rewarm", options: options.map((option) => option.label) });
  const option = options.find((each) => each.label === picked);
  // Words typed into the dialog join the draft.
  if (!option) $.clock.after(0, () => $.prompt.fill({ text: ` ${picked}`, mode: "append" }));
  return option;
}

/**
 * @param {EngineInterface} $
 * @param {string} text
 */
async function supply($, text) {
  const { deny } = await $.session.append({ message: { type: "user", content: [{ type: "text", text }] } });
  if (deny !== undefined) throw new Error(deny);
}

/**
 * @param {EngineInterface} $
 * @param {Effect[]} effects
 */
function run($, effects) {
  return carryOut(effects, {
    notify: ({ text }) => say($, text),
    supply: ({ text }) => supply($, text),
    watch: () => beginTurn(true),
    compact: ({ summary }) => compactNow($, summary),
    async "new-session"({ context, notice }) {
      const left = await $.session.id();
      await $.command.run({ command: "clear" });
      if ((await $.session.id()) === left) throw new Error("/clear did not happen");
      if (context) await supply($, context);
      if (notice) say($, notice);
    },
  });
}

/**
 * A prompt that a plugin sends loses its images and @-files, so such a one is left in the box for Enter.
 * @param {PromptSubmitInput} prompt
 */
function canResend(prompt) {
  return !prompt.attachments?.length && !/(^|\s)@\S/.test(prompt.text);
}

/**
 * @param {EngineInterface} $
 * @param {Effect[]} effects
 * @param {PromptSubmitInput} prompt
 */
async function resetAndSend($, effects, prompt) {
  const resends = canResend(prompt);
  try {
    if (resends) await $.prompt.fill({ text: "" });
    await run($, effects);
    if (resends && prompt.command) {
      await $.command.run({ command: prompt.command.name, args: prompt.command.args });
    } else if (resends) {
      const { drop } = await $.prompt.submit({ text: prompt.text, asUser: true });
      if (drop !== undefined) throw new Error(drop);
    }
  } catch (error) {
    if (resends) await $.prompt.fill({ text: prompt.text, mode: "append" });
    say($, notSent(error));
  }
}

/**
 * A command cannot run while the prompt's hook is waited on, so the prompt is dropped and sent again.
 * @param {EngineInterface} $
 * @param {Effect[]} effects
 * @param {PromptSubmitInput} prompt
 */
function dropAndReset($, effects, prompt) {
  $.clock.after(0, () => resetAndSend($, effects, prompt));
  const compact = find(effects, "compact");
  const command = compact ? `/compact${compact.summary ? " brief" : ""}` : "/clear";
  const then = canResend(prompt) ? "then your prompt" : "then press Enter to send your prompt with its attachments";
  return { drop: `rewarm: ${command}, ${then}.` };
}

/**
 * Stops a turn that was about to start without the compaction that was chosen for it.
 * @param {EngineInterface} $
 * @param {PromptSubmitInput} prompt
 * @param {string} turnId
 */
async function giveBack($, prompt, turnId) {
  await $.turn.abort({ turnId });
  await $.prompt.fill({ text: prompt.text });
  say($, notSent("the compaction did not happen"));
}

/** @type {Hooks["prompt.submit"]} */
export async function onPrompt($, prompt, next) {
  const unattached = takeUnattached();
  if (prompt.turnId || prompt.command?.name.startsWith("rewarm:")) return next(prompt);
  beginTurn(false);
  const isTyped = prompt.origin.kind === "composer";
  const menu = (await $.tool.list()).some((tool) => tool.name === "AskUserQuestion");
  // An editor's prompts and a headless run's come through the SDK.
  const event = isTyped || prompt.origin.kind === "sdk" ? "prompt" : "unattended-prompt";
  const first = await tellWhenIdle($, { event, text: prompt.text, menu });
  const effects = await afterMenu(
    first,
    (title, options) => ask($, title, options),
    (chosen) => tellWhenIdle($, chosen),
  );
  const block = find(effects, "block");
  if (block) return { drop: block.text };

  const compact = find(effects, "compact");
  const ifMissed = find(first, "ask") && ((/** @type {string} */ turnId) => giveBack($, prompt, turnId));
  const compacts = compact?.summary && (await compactBeforeRequest($, { summary: compact.summary, giveBack: ifMissed }));
  if (isTyped && !compacts && (compact || find(effects, "new-session"))) return dropAndReset($, effects, prompt);

  const files = compacts ? await Promise.allSettled(unattached.map((mention) => contents($, mention))) : [];
  const context = [...(prompt.context ?? []), ...files.flatMap((file) => (file.status === "fulfilled" ? file.value : []))];
  const others = effects.filter((effect) => effect !== compact);
  const failure = await run($, others).catch(notSent);
  const result = failure ? { drop: failure } : await next(files.length ? { ...prompt, context } : prompt);
  if (result.drop !== undefined) await finish($);
  return result;
}
