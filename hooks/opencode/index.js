// Installed by rewarm. The half that runs in the server of OpenCode 2, which alone can supply a summary.

import { tell } from "./binary.js";
import { find } from "./effects.js";

export default {
  id: "rewarm",

  /** @param {import("../opencode").Server} ctx */
  async setup(ctx) {
    await ctx.session.hook("compaction", async (compaction) => {
      const call = { session: compaction.sessionID, cwd: ctx.location.directory };
      const summary = find(await tell("opencode", { event: "compacting", ...call }), "summarise")?.text;
      if (summary) compaction.result = { summary };
    });
  },
};
