// Installed by rewarm. How every plugin reads the binary's answer and carries it out. It lies with Claude Code's mod,
// which must be whole in the repository; `rewarm install` puts a copy beside the other plugins.

/** @import { Effect, Event, MenuOption } from "../../protocol" */

/** @typedef {{ [Name in Effect["do"]]?: (effect: Extract<Effect, { do: Name }>) => unknown }} Doers */

/** @type {Record<Effect["do"], true>} */
const KNOWN = {
  block: true,
  ask: true,
  notify: true,
  answer: true,
  supply: true,
  compact: true,
  summarise: true,
  watch: true,
  status: true,
  "new-session": true,
};

export const NO_ANSWER = "rewarm gave no answer. Run `rewarm doctor` in a terminal.";

/**
 * JSON in which half a surrogate pair, which a cut paste can leave, has been replaced.
 * @param {object} call
 */
export function serialise(call) {
  return JSON.stringify(call, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
}

/**
 * An answer with an effect that this plugin does not know is refused whole, as if there were none.
 * @param {string} stdout
 * @returns {Effect[] | undefined}
 */
export function parse(stdout) {
  try {
    /** @type {Effect[]} */
    const effects = JSON.parse(stdout).effects;
    return effects.every((effect) => Object.hasOwn(KNOWN, effect.do)) ? effects : undefined;
  } catch {
    return undefined;
  }
}

/**
 * @template {Effect["do"]} Name
 * @param {Effect[] | undefined} effects
 * @param {Name} name
 */
export function find(effects, name) {
  return /** @type {Extract<Effect, { do: Name }> | undefined} */ (effects?.find((effect) => effect.do === name));
}

/**
 * The effects to carry out for a prompt, once the menu among them, if any, has been answered.
 * @param {Effect[] | undefined} effects
 * @param {(title: string, options: MenuOption[]) => Promise<MenuOption | undefined>} ask
 * @param {(event: Event) => Promise<Effect[] | undefined>} tell
 */
export async function afterMenu(effects, ask, tell) {
  const menu = find(effects, "ask");
  if (!menu) return effects ?? [];
  const option = await ask(menu.title, menu.options).catch(() => undefined);
  if (!option) return menu.dismissed;
  return (await tell({ event: "chose", choice: option.choice })) ?? option.unanswered;
}

/**
 * Rejects at the first effect that fails, or before any is done if this place cannot do one of them.
 * @param {Effect[] | undefined} effects
 * @param {Doers} doers
 */
export async function carryOut(effects = [], doers) {
  const refused = effects.find((effect) => !doers[effect.do]);
  if (refused) throw new Error(`"${refused.do}" cannot be done here`);
  for (const effect of effects) await /** @type {(effect: Effect) => unknown} */ (doers[effect.do])(effect);
}

/**
 * What to show with a prompt that is given back because an effect failed.
 * @param {unknown} error
 */
export function notSent(error) {
  return `rewarm: nothing was sent (${error instanceof Error ? error.message : error}). Enter sends it as it is.`;
}
