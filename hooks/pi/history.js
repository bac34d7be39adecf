// Installed by rewarm. What the model is sent after a compaction with the brief. Pi itself would send the whole brief
// in the person's role, and the last exchange with thinking that no longer fits what comes before it.

/** @import { Summary } from "../protocol" */
/** @import { Context, Message } from "../pi" */

import { messagesOf } from "./summary.js";

const NO_TOKENS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const NO_USAGE = { ...NO_TOKENS, totalTokens: 0, cost: { ...NO_TOKENS, total: 0 } };
/** From another model's replies Pi strips the signatures and ids that tie a call to its thinking. */
const OTHER_MODEL = "rewarm";

/**
 * The compaction as Pi logs it. It keeps nothing where the first kept entry is null.
 * @param {Summary} summary
 */
export function entryOf({ text, parts, kept_from, notice }) {
  return { summary: text, firstKeptEntryId: kept_from, details: { rewarm: { parts, notice } } };
}

/** @param {Context} ctx */
export function lastCompaction(ctx) {
  return ctx.sessionManager.getBranch().findLast(({ type }) => type === "compaction");
}

/**
 * It depends on the log alone, so each request extends the last, also after a resume.
 * @param {Context} ctx
 * @param {Message[]} messages
 * @returns {Message[] | undefined} nothing where the last compaction is not rewarm's
 */
export function withRoles(ctx, messages) {
  const summary = messages.find(({ role }) => role === "compactionSummary");
  const parts = summary && lastCompaction(ctx)?.details?.rewarm?.parts;
  if (!parts) return undefined;
  const { timestamp } = summary;
  const asReply = {
    api: ctx.model?.api,
    provider: ctx.model?.provider,
    model: OTHER_MODEL,
    usage: NO_USAGE,
    stopReason: "stop",
  };
  return messages.flatMap((message) => {
    if (message === summary)
      return messagesOf(parts).map((it) => ({ ...it, ...(it.role === "assistant" && asReply), timestamp }));
    if (message.role !== "assistant" || message.timestamp >= timestamp) return message;
    return { ...message, model: OTHER_MODEL, content: message.content.filter(({ type }) => type !== "thinking") };
  });
}
