// Installed by rewarm. Reports an event to the binary, which decides everything. `rewarm install` puts a copy of this
// file beside each plugin that runs in Node or Bun.

/** @import { About, Command, Effect, Event, MenuOption } from "./protocol" */

import { execFile, spawnSync } from "node:child_process";

import { parse, serialise } from "./effects.js";

const PROGRAM = "${REWARM}";

/** The binary gives up by itself after two seconds. */
const LIMITS = /** @type {const} */ ({ timeout: 3000, killSignal: "SIGKILL", encoding: "utf8", windowsHide: true });

/** @type {Map<Command, string>} */
export const COMMANDS = new Map([
  ["advise", "Price continuing, compacting, starting fresh and handing off. Costs no tokens"],
  ["handoff", "Write a brief that the next /new loads. Costs no tokens"],
  ["pickup", "Send an earlier brief along with your next prompt"],
]);

/**
 * @param {string} harness
 * @param {Event & About} call
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {Promise<Effect[] | undefined>} nothing if the binary failed
 */
export function tell(harness, call, env) {
  return new Promise((resolve) => {
    try {
      const child = execFile(PROGRAM, ["hook", harness], { ...LIMITS, env }, (_, stdout) => resolve(parse(stdout)));
      child.stdin?.on("error", () => {}).end(payload(call));
    } catch {
      resolve(undefined);
    }
  });
}

/**
 * For a host that cannot wait: a key handler, or one that is about to exit.
 * @param {string} harness
 * @param {Event & About} call
 */
export function tellNow(harness, call) {
  try {
    return parse(spawnSync(PROGRAM, ["hook", harness], { ...LIMITS, input: payload(call) }).stdout);
  } catch {
    return undefined;
  }
}

/**
 * Whether these words after `/compact` ask for the brief. Such a compaction must never fall to the model.
 * @param {string | undefined} words
 */
export function asksForBrief(words) {
  return words?.trim().toLowerCase() === "brief";
}

/**
 * Each label starts with the digit that picks it.
 * @param {MenuOption[]} options
 */
export function numbered(options) {
  return options.map((option, index) => ({ ...option, key: `${index + 1}`, label: `${index + 1}. ${option.label}` }));
}

/**
 * The process outlives its sessions, so it stands for the terminal.
 * @param {Event & About} call
 */
function payload(call) {
  return serialise({ ...call, terminal: String(process.pid) });
}
