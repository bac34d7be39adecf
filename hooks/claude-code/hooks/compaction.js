// Compacting with the brief. The summary waits in memory, so once it is here no process can fail the compaction.

/** @import { EngineInterface, Hooks, SessionCompactInput } from "claude-code" */
/** @import { Summary } from "../../protocol" */

import { forgetRewind, setRewound, tell, tellWhenIdle } from "./binary.js";
import { NO_ANSWER, find } from "./effects.js";
import { divide, written } from "./history.js";
import { hide, say } from "./screen.js";
import { isLowered, lower, restore } from "./threshold.js";
import { keepForUndo } from "./undo.js";

/** Claude Code counts a compaction within this many requests of the last as thrashing, and ends the turn at the third. */
const LEAST_STEPS_BETWEEN = 3;

/**
 * For the compaction that rewarm has asked Claude Code for. `giveBack` is there if the person chose it.
 * @type {{ summary: Summary, giveBack?: (turnId: string) => Promise<void> } | undefined}
 */
let due;
/**
 * The line for a compaction that is done, until the screen has been redrawn for it.
 * @type {string | undefined}
 */
let notice;
/** The reminders that the last compaction put back, and that Claude Code has not stated again yet. */
let restored = new Set();
let turn = { isWatched: false, stepsSinceCompaction: Infinity };

/** @param {boolean} isWatched whether the binary wants to hear of each step */
export function beginTurn(isWatched) {
  turn = { isWatched, stepsSinceCompaction: Infinity };
}

/**
 * False if Claude Code will not compact by itself.
 * @param {EngineInterface} $
 * @param {NonNullable<typeof due>} compaction
 */
export async function compactBeforeRequest($, compaction) {
  due = (await lower($)) ? compaction : undefined;
  return due !== undefined;
}

/**
 * Between turns only. Without a summary the model writes one.
 * @param {EngineInterface} $
 * @param {Summary | null} summary
 */
export async function compactNow($, summary) {
  due = summary ? { summary } : undefined;
  try {
    await $.command.run({ command: "compact", args: summary ? "brief" : "" });
    if (due) throw new Error("the compaction did not happen");
  } finally {
    await finish($);
  }
}

/**
 * Puts all back after a compaction, or after one that never came, and says what was done.
 * @param {EngineInterface} $
 */
export async function finish($) {
  const done = notice;
  due = notice = undefined;
  await restore($);
  if (!done) return;
  say($, done);
  // The next request does not wait for the record.
  const recorded = tell($, { event: "compacted", supplied: true }).then((effects) => find(effects, "notify"));
  $.session.waitUntil(recorded.then((offer) => offer && say($, offer.text)));
}

/** @param {SessionCompactInput} compaction */
function asksForBrief({ trigger, instructions }) {
  return trigger === "manual" && instructions?.trim().toLowerCase() === "brief";
}

/** @type {Hooks["session.compact"]} */
export async function onCompact($, compaction, next) {
  const { agentId, trigger, instructions: words = "" } = compaction;
  // A lowered threshold is the whole process's, so it sets off subagents and the summary that is written ahead of time.
  if (agentId || trigger === "precompute") {
    return isLowered() || (!agentId && turn.isWatched) ? { skip: "rewarm compacts this session" } : next(compaction);
  }
  turn.stepsSinceCompaction = 0;
  let summary = due?.summary;
  if (!summary && asksForBrief(compaction)) {
    const effects = await tellWhenIdle($, { event: "compacting", automatic: false, words });
    summary = find(effects, "summarise")?.summary;
    if (!summary) return { skip: find(effects, "block")?.text ?? NO_ANSWER };
  } else if (!summary && trigger === "auto" && turn.isWatched) {
    summary = find(await tell($, { event: "compacting", automatic: true, words }), "summarise")?.summary;
  }
  restored = new Set(summary?.reminders);
  await setRewound($, false);
  if (!summary) return next(compaction);

  const [brief, { kept, removed }] = [written(summary), divide(compaction.messages, summary.kept_from)];
  keepForUndo({ removed, after: brief.at(-1)?.text });
  await hide($, brief).catch(() => {});
  await restore($);
  [due, notice] = [undefined, summary.notice];
  return { messages: [...brief, ...kept] };
}

/**
 * Claude Code would pay for a summary in place of a hook that fails. That is right only where it needed one.
 * @type {Hooks["session.compact"]}
 */
export async function onCompactFailed($, compaction, next) {
  return due || asksForBrief(compaction) ? { skip: "rewarm could not compact" } : next(compaction);
}

/**
 * The last moment before Claude Code decides whether to compact ahead of a turn's next request.
 * @type {Hooks["classic.PostToolBatch"]}
 */
export async function onToolsDone($, batch, next) {
  const result = await next(batch);
  if (batch.agent_id || !turn.isWatched || ++turn.stepsSinceCompaction < LEAST_STEPS_BETWEEN) return result;
  const effects = await tell($, { event: "step" });
  const summary = find(effects, "compact")?.summary;
  // A binary that hangs would hold up every step.
  turn.isWatched = effects !== undefined;
  if (summary) await compactBeforeRequest($, { summary });
  return result;
}

/** @type {Hooks["turn.step"]} */
export async function* onRequest($, step, next) {
  if (!step.agentId) {
    const giveBack = due?.giveBack;
    await finish($);
    await forgetRewind($);
    if (giveBack) {
      await giveBack(step.turnId);
      return { ...step, answer: "", toolUses: [], stopReason: null, usage: null };
    }
  }
  return yield* next(step);
}

/**
 * Claude Code cannot tell that its reminders were put back, and would add each a second time.
 * @type {Hooks["prompt.attachment"]}
 */
export async function onReminder($, reminder, next) {
  const isRepeated = !reminder.agentId && !reminder.type.endsWith("_mode") && restored.delete(reminder.text.trim());
  return isRepeated ? { text: null } : next(reminder);
}

/** For when another conversation takes this one's place, as after `/clear` or a rewind. */
export function forgetCompaction() {
  restored.clear();
  keepForUndo(undefined);
}
