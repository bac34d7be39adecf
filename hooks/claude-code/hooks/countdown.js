// The cache's countdown under the prompt, for someone whose status line is not rewarm's. It rests during a turn.

/** @import { EngineInterface, Hooks, Timer } from "claude-code" */

import { IS_FROM_MARKETPLACE, tellWhenIdle } from "./binary.js";
import { find } from "./effects.js";

/** In milliseconds. The first tick waits for the last rows to reach the log. */
const FIRST_TICK = 500;
const LATER_TICKS = 30_000;

const COUNTDOWN = /** @type {const} */ ({ plugin: "rewarm", key: "countdown" });

/** @type {Timer | undefined} */
let timer;

/** @param {EngineInterface} $ */
async function isWanted($) {
  const command = (await $.settings.read()).statusLine?.command;
  // After `rewarm install`, someone with no status line has declined it. The marketplace cannot set one.
  return command === undefined ? IS_FROM_MARKETPLACE : !/rewarm\S* statusline/.test(command);
}

/** @param {EngineInterface} $ */
async function tick($) {
  const started = timer;
  const effects = (await isWanted($)) ? await tellWhenIdle($, { event: "status" }) : undefined;
  if (timer !== started) return;
  if (effects) timer = $.clock.after(LATER_TICKS, () => tick($));
  await $.state.set(COUNTDOWN, find(effects, "status")?.text ?? "");
}

/** @param {EngineInterface} $ */
export async function restartCountdown($) {
  if ((await $.session.surfaces()).length === 0) return;
  timer?.cancel();
  timer = $.clock.after(FIRST_TICK, () => tick($));
}

/** @type {Hooks["session.state"]} */
export async function onStateChanged($, state, next) {
  if (state.status === "idle") {
    await restartCountdown($);
  } else if (timer) {
    timer.cancel();
    timer = undefined;
    await $.state.set(COUNTDOWN, "");
  }
  return next(state);
}

/**
 * It goes at the end of the dim hint line, since a plugin's own status line is drawn as a warning.
 * @type {Hooks["ui.render"]}
 */
export async function onHintDrawn($, hint, next) {
  const { value } = await $.state.get(COUNTDOWN);
  return next(value ? { ...hint, props: { ...hint.props, tail: [hint.props.tail, value].filter(Boolean).join(" · ") } } : hint);
}
