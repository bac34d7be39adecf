// Makes Claude Code compact before its next request, by lowering its auto-compact threshold for that moment.
// No other way keeps a prompt's images and @-files, or works in mid-turn and in a headless run.

/** @import { EngineInterface } from "claude-code" */

/**
 * The person's own values, while the threshold is lowered.
 * @type {{ percent?: string, disabled?: string } | undefined}
 */
let saved;

export const isLowered = () => saved !== undefined;

/**
 * False where that would start no compaction, since a setting has switched the automatic ones off.
 * @param {EngineInterface} $
 */
export async function lower($) {
  if ((await $.config.list()).some(({ key, value }) => key === "autoCompact" && value === false)) return false;
  if (/^(1|true|yes|on)$/i.test((await $.env.get("DISABLE_COMPACT")) ?? "")) return false;
  saved ??= {
    percent: await $.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"),
    disabled: await $.env.get("DISABLE_AUTO_COMPACT"),
  };
  const isSet = await set($, { percent: "0.001" });
  if (!isSet) await restore($);
  return isSet;
}

/** @param {EngineInterface} $ */
export async function restore($) {
  if (saved) await set($, saved);
  saved = undefined;
}

/**
 * @param {EngineInterface} $
 * @param {NonNullable<typeof saved>} values
 */
async function set($, { percent, disabled }) {
  const writes = await Promise.all([
    $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", percent),
    $.env.set("DISABLE_AUTO_COMPACT", disabled),
  ]);
  return writes.every(({ deny }) => deny === undefined);
}
