// Installed by rewarm. Keeps the cache's countdown in a footer up to date.

/** @import { Effect } from "./protocol" */

import { find } from "./effects.js";

const INTERVAL_MS = 30_000;

/**
 * @param {() => Promise<Effect[] | undefined> | undefined} ask reports a `status` event, if a session is open
 * @param {(text: string) => void} show
 */
export function startCountdown(ask, show) {
  let latest = 0;
  async function refresh() {
    const own = ++latest;
    const effects = await ask();
    // A slow answer may be about a session that has been left.
    if (own === latest) show(find(effects, "status")?.text ?? "");
  }
  const timer = setInterval(refresh, INTERVAL_MS).unref();
  function stop() {
    latest++;
    clearInterval(timer);
  }
  return { refresh, stop };
}
