// Runs the binary: one event in, effects out.

/** @import { EngineInterface } from "claude-code" */
/** @import { About, Effect, Event } from "../../protocol" */

import { parse, serialise } from "./effects.js";

const PROGRAM = "${CLAUDE_PLUGIN_ROOT}/launch.sh";
const ROOT = /^\$\{CLAUDE_PLUGIN_ROOT\}/;

/** `rewarm install` writes the binary's path into its copy. */
export const IS_FROM_MARKETPLACE = ROOT.test(PROGRAM);

/**
 * The last row of a conversation that has just been rewound.
 * @type {string | undefined}
 */
let leaf;
/**
 * The model that was set at the last reply. Its name may be an alias or a relay's, so only a change is reported.
 * @type {string | undefined}
 */
let lastModel;

/**
 * @param {EngineInterface} $
 * @param {Event & Partial<About>} event
 * @returns {Promise<Effect[] | undefined>} nothing if the binary failed
 */
export async function tell($, event) {
  try {
    const [session, cwd, info, env] = await Promise.all([
      $.session.id(),
      $.session.cwd(),
      $.session.info(),
      $.process.hookEnv(),
    ]);
    const program = PROGRAM.replace(ROOT, () => $.plugin.root);
    const stdin = serialise({ ...event, session, cwd, transcript: info.transcriptPath });
    return parse((await $.process.run([program, "hook", "claude-code"], { stdin, env, timeoutMs: 5000 })).stdout);
  } catch {
    return undefined;
  }
}

/**
 * The same between turns, where the log may not show a change of model yet.
 * @param {EngineInterface} $
 * @param {Event & Partial<About>} event
 */
export async function tellWhenIdle($, event) {
  const [current, { context, rateLimits }] = await Promise.all([$.session.model(), $.session.usage()]);
  const model = lastModel && current !== lastModel ? current : undefined;
  return tell($, { ...event, model, window: context.window, limits: rateLimits, leaf });
}

/**
 * The log does not show a rewind until the next row is written.
 * @param {EngineInterface} $
 * @param {boolean} isRewound
 */
export async function setRewound($, isRewound) {
  leaf = isRewound ? (await $.session.messages({ last: 1 }))[0]?.uuid : undefined;
  // The command hook that writes a brief at the session's end needs it too.
  await $.env.set("REWARM_LEAF", leaf);
}

/** @param {EngineInterface} $ */
export async function forgetRewind($) {
  if (leaf) await setRewound($, false);
}

/**
 * After a reply the log shows the conversation as it is.
 * @param {EngineInterface} $
 */
export async function noteReply($) {
  await forgetRewind($);
  lastModel = await $.session.model();
}
