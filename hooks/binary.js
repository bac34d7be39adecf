// Installed by rewarm. Reports an event to the binary, which decides everything. Any failure reads as an empty reply,
// so the prompt goes through. `rewarm install` puts a copy of this file beside each plugin that imports it.

/** @import { BridgeCall, BridgeReply, Menu } from "./bridge" */

import { execFile, spawnSync } from "node:child_process";

const PROGRAM = "${REWARM}";

/** The binary gives up by itself after two seconds. */
const LIMITS = /** @type {const} */ ({ timeout: 3000, killSignal: "SIGKILL", encoding: "utf8", windowsHide: true });

export const COMMANDS = new Map([
  ["advise", "Price continuing, compacting, starting fresh and handing off. Costs no tokens"],
  ["handoff", "Write a brief that the next /new loads. Costs no tokens"],
  ["pickup", "Send an earlier brief along with your next prompt"],
]);

export const NO_ANSWER = "rewarm gave no answer. Run `rewarm doctor` in a terminal.";
export const NOT_SENT = "rewarm: nothing was sent. Enter sends it as it is.";

/**
 * @param {string} harness
 * @param {BridgeCall} call
 * @returns {Promise<BridgeReply>}
 */
export function tell(harness, call) {
  return new Promise((resolve) => {
    try {
      const child = execFile(PROGRAM, ["hook", harness], LIMITS, (_, stdout) => resolve(parse(stdout)));
      child.stdin?.on("error", () => {}).end(serialise(call));
    } catch {
      resolve({});
    }
  });
}

/**
 * For a host that cannot wait: a key handler, or one that is about to exit.
 * @param {string} harness
 * @param {BridgeCall} call
 * @returns {BridgeReply}
 */
export function tellNow(harness, call) {
  try {
    return parse(spawnSync(PROGRAM, ["hook", harness], { ...LIMITS, input: serialise(call) }).stdout);
  } catch {
    return {};
  }
}

/**
 * Each label starts with the digit that picks it.
 * @param {Menu} menu
 */
export function numbered(menu) {
  return menu.options.map(({ choice, label }, index) => {
    const key = String(index + 1);
    return { choice, key, label: `${key}. ${label}` };
  });
}

/**
 * The process outlives its sessions, so it stands for the terminal.
 * @param {BridgeCall} call
 */
function serialise(call) {
  return JSON.stringify({ ...call, terminal: String(process.pid) });
}

/**
 * @param {string} stdout
 * @returns {BridgeReply}
 */
function parse(stdout) {
  try {
    return JSON.parse(stdout) ?? {};
  } catch {
    return {};
  }
}
