// Installed by rewarm. Compactions in Pi: those that rewarm starts, those that Pi starts, and those in mid-turn.

/** @import { Summary } from "../protocol" */
/** @import { Context, Entry, Pi, Run } from "../pi" */

import { asksForBrief } from "./binary.js";
import { NO_ANSWER, find } from "./effects.js";
import { entryOf, lastCompaction, withRoles } from "./history.js";
import { say, tell } from "./session.js";

/**
 * @param {Pi} pi
 * @param {Run} run
 */
export function handleCompactions(pi, run) {
  /** @type {Summary | null} The summary of the compaction that this plugin has started. */
  let chosen = null;
  let isWatching = false;
  let hasCompactedInTurn = false;

  /**
   * @param {Context} ctx
   * @param {Entry | undefined} compaction
   */
  async function reportEnd(ctx, compaction) {
    const notice = compaction?.details?.rewarm?.notice;
    const lines = notice ? [notice] : [];
    const effects = await tell(ctx, { event: "compacted", supplied: Boolean(notice) });
    await run(ctx, effects, { notify: ({ text }) => lines.push(text) });
    if (lines.length === 0) return;
    if (ctx.mode !== "tui") return say(ctx, lines.join("\n"));
    // Pi redraws the conversation next, which would wipe out a line that is shown now.
    const { ui } = ctx;
    setTimeout(() => ui.notify(lines.join("\n"), "info"));
  }

  pi.on("session_before_compact", async ({ reason, customInstructions: words = "", preparation }, ctx) => {
    const effects = chosen ? [] : await tell(ctx, { event: "compacting", automatic: reason !== "manual", words });
    const summary = chosen ?? find(effects, "summarise")?.summary;
    if (summary) return { compaction: { ...entryOf(summary), tokensBefore: preparation.tokensBefore } };
    if (!asksForBrief(words)) return undefined;
    say(ctx, find(effects, "block")?.text ?? NO_ANSWER);
    return { cancel: true };
  });

  pi.on("session_compact", ({ compactionEntry }, ctx) => reportEnd(ctx, compactionEntry));

  // `ctx.compact` would abort the run, so the compaction is written between two of its requests.
  pi.on("turn_end", async (turn, ctx) => {
    if (!isWatching || turn.toolResults.length === 0 || turn.outcome !== "completed") return undefined;
    const effects = await tell(ctx, { event: "step" });
    // A binary that hangs would hold up every step.
    if (!effects) isWatching = false;
    const summary = find(effects, "compact")?.summary;
    if (!summary) return undefined;
    hasCompactedInTurn = true;
    return { entries: [...turn.entries, { type: "compaction", ...entryOf(summary) }] };
  });

  // Pi has no event for the end of that kind.
  pi.on("turn_start", async (_, ctx) => {
    if (!hasCompactedInTurn) return;
    hasCompactedInTurn = false;
    await reportEnd(ctx, lastCompaction(ctx));
  });

  pi.on("agent_settled", async () => void (isWatching = false));

  pi.on("context_with_system", async (event, ctx) => ({ messages: withRoles(ctx, event.messages) }));

  return {
    watch: () => (isWatching = true),
    /**
     * @param {Context} ctx
     * @param {Summary | null} summary
     */
    async start(ctx, summary) {
      chosen = summary;
      await new Promise((onComplete, onError) => ctx.compact({ onComplete, onError })).finally(() => (chosen = null));
    },
  };
}
