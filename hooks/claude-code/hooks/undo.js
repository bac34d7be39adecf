// `/compact undo`. Claude Code's own rewind reaches behind a compaction only in fullscreen, and gives up the work since.

/** @import { Hooks, SessionMessage } from "claude-code" */

import { withoutThinking } from "./history.js";
import { say } from "./screen.js";

/**
 * What the last compaction with the brief took away, and the text that it belongs after.
 * @type {{ removed: SessionMessage[], after: string | undefined } | undefined}
 */
let last;

/** @param {typeof last} compaction */
export function keepForUndo(compaction) {
  last = compaction;
}

/**
 * The brief stays, since only it has the prompts that were typed in mid-turn.
 * @type {Hooks["session.compact"]}
 */
export async function onUndo($, { messages }) {
  const end = messages.findIndex(({ text }) => text === last?.after) + 1;
  if (!last || end === 0) return { skip: "rewarm has no compaction to undo since this conversation was opened" };
  const { removed } = last;
  last = undefined;
  say($, "The history is back, without its images. The next request sends all of it.");
  return { messages: [...messages.slice(0, end), ...removed, ...withoutThinking(messages.slice(end))] };
}
