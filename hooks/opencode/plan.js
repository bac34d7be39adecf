// Installed by rewarm. Keeps OpenCode 2's reminder of plan mode through a compaction. OpenCode would put it back by
// itself, but log it only after the reply, which costs one more request and a rewrite of the cache.

/** @import { Message, Server } from "../opencode" */

const OPENING = "<system-reminder>\nYou are in Plan mode";

/** @param {Server} ctx */
export function planReminders(ctx) {
  /** @type {Map<string, string>} */
  const lost = new Map();
  return {
    /**
     * @param {string} sessionID
     * @param {Message[]} history that is about to be compacted
     */
    keep(sessionID, history) {
      const text = history.findLast(({ role, content }) => role === "user" && content[0]?.text?.startsWith(OPENING))
        ?.content[0].text;
      if (text) lost.set(sessionID, text);
    },

    /**
     * Only for when a request follows anyway: during a compaction it would cause one.
     * @param {string} sessionID
     */
    async restore(sessionID) {
      const text = lost.get(sessionID);
      lost.delete(sessionID);
      if (text && (await ctx.session.get({ sessionID })).agent === "plan")
        await ctx.session.synthetic({ sessionID, text, resume: false });
    },
  };
}
