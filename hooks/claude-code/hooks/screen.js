// Shows rewarm's lines and hides the brief, whose messages Claude Code would draw as if they had just been said.

/* global h */
/** @import { EngineInterface, Hooks, SessionMessage } from "claude-code" */

/** The hashes of the hidden texts. They stay with the conversation, so a resumed one hides them too. */
const HIDDEN = /** @type {const} */ ({ plugin: "rewarm", key: "hidden" });
/** Earlier briefs stay in the scrollback. This is enough for the last several. */
const MOST_HIDDEN = 2000;
/** @type {number[]} Those of the last brief. */
let latest = [];

/**
 * Claude Code puts the plugin's name before the line itself.
 * @param {EngineInterface} $
 * @param {string} text
 */
export function say($, text) {
  $.ui.log(text.replace(/^rewarm:? /, ""));
}

/** @param {string} text */
function hash(text) {
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 31) + text.charCodeAt(at)) | 0;
  return sum;
}

/**
 * @param {EngineInterface} $
 * @param {SessionMessage[]} messages
 */
export async function hide($, messages) {
  latest = messages.map(({ text }) => hash(text));
  await keepHidden($);
}

/**
 * Esc before a reply takes the state back to before the prompt, but leaves the compaction.
 * @param {EngineInterface} $
 */
export async function keepHidden($) {
  const { value = [] } = await $.state.get(HIDDEN);
  if (latest.every((it) => value.includes(it))) return;
  await $.state.set(HIDDEN, [...new Set([...latest, ...value])].slice(0, MOST_HIDDEN), { lasts: "transcript" });
}

/** @type {Hooks["ui.render"]} */
export async function onMessageDrawn($, message, next) {
  const [{ value }, drawn] = [await $.state.get(HIDDEN), hash(message.props.text)];
  return [latest, value].some((it) => it?.includes(drawn)) ? h($.ui.resolve(message).Box, {}) : next(message);
}
