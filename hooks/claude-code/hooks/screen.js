// Shows rewarm's lines and hides the brief, whose messages Claude Code would draw as if they had just been said.

/* global h */
/** @import { EngineInterface, Hooks, SessionMessage } from "claude-code" */

/** The hashes of the hidden texts. They stay with the conversation, so a resumed one hides them too. */
const HIDDEN = /** @type {const} */ ({ plugin: "rewarm", key: "hidden" });
/** Earlier briefs stay in the scrollback. This is enough for the last several. */
const MOST_HIDDEN = 2000;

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
  const { value = [] } = await $.state.get(HIDDEN);
  const hashes = new Set([...messages.map(({ text }) => hash(text)), ...value]);
  await $.state.set(HIDDEN, [...hashes].slice(0, MOST_HIDDEN), { lasts: "transcript" });
}

/** @type {Hooks["ui.render"]} */
export async function onMessageDrawn($, message, next) {
  const { value } = await $.state.get(HIDDEN);
  return value?.includes(hash(message.props.text)) ? h($.ui.resolve(message).Box, {}) : next(message);
}
