// Installed by rewarm. The prompt box of OpenCode's terminal UI, and the draft in it.

import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 10_000;

/** @param {() => unknown} condition */
export async function until(condition) {
  for (const start = Date.now(); !condition(); await sleep(20)) {
    if (Date.now() - start > PATIENCE_MS) throw new Error("OpenCode did not get ready");
  }
}

/** @param {import("../opencode").Host} host */
export function draftOf(host) {
  /** The prompt box, unless a dialog, a completion or the shell mode has the keys. */
  function box() {
    const editor = host.renderer.currentFocusedEditor;
    const { role, status, capture } = editor?.traits ?? {};
    return role === "prompt" && !status && !capture?.includes("submit") ? editor : undefined;
  }

  /** @param {string} command */
  async function inBox(command) {
    await until(box);
    host.dispatch(command);
  }

  /** The stash carries the draft over, with its images and pasted text. */
  async function moveDraft(/** @type {() => void} */ leave) {
    await inBox("prompt.stash");
    const old = box();
    try {
      leave();
      await until(() => box() && box() !== old);
    } finally {
      await inBox("prompt.stash.pop");
    }
  }

  return { box, inBox, moveDraft };
}
