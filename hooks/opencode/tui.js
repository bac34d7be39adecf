// Installed by rewarm. The half that runs in OpenCode's terminal UI, and so never in an unattended run.

import { connect } from "./flow.js";
import { hostOfV1 } from "./v1.js";
import { hostOfV2 } from "./v2.js";

export default {
  id: "rewarm",

  /** @param {import("../opencode").V2} ctx */
  setup: (ctx) => connect(hostOfV2(ctx)),

  /** @param {import("../opencode").V1} api */
  async tui(api) {
    api.lifecycle.onDispose(connect(hostOfV1(api)));
  },
};
