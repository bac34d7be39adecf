// Installed by rewarm. Describes Pi's session to the binary, and speaks to the person and the model in it.

/** @import { Event } from "../protocol" */
/** @import { Context } from "../pi" */

import { tell as tellBinary } from "./binary.js";

/**
 * @param {Context} ctx
 * @param {Event} event
 */
export function tell(ctx, event) {
  const { sessionManager: log, cwd, model } = ctx;
  const leaf = log.getLeafId() ?? undefined;
  // With no leaf the conversation is empty, whatever branches the file holds.
  const transcript = (leaf && log.getSessionFile()) || "";
  const listed = model && { provider: model.provider, id: model.id, limit: { context: model.contextWindow } };
  const about = {
    session: log.getSessionId(),
    cwd,
    transcript,
    leaf,
    window: model?.contextWindow,
    listed,
    unattended: ctx.mode !== "tui",
  };
  return tellBinary("pi", { ...event, ...about });
}

/**
 * A print or JSON run has no screen, and its standard output is for the reply.
 * @param {Context} ctx
 * @param {string} text
 */
export function say(ctx, text) {
  if (ctx.hasUI) ctx.ui.notify(text, "info");
  else console.error(text);
}

/** @param {string} content */
export function forModel(content) {
  return { customType: "rewarm", content, display: false };
}
