// Installed by rewarm. A compaction with the brief as OpenCode 2 stores it, and as the model is then sent it.
//
// Every client draws a compaction's summary whole, so that is only rewarm's one line. The rest is in the row's
// metadata: as messages for this plugin, and as text in `recent`, which OpenCode sends by itself if the plugin is gone.

/** @import { Summary } from "../protocol" */
/** @import { Checkpoint, Message, Part } from "../opencode" */

import { messagesOf } from "./summary.js";

/**
 * @param {Summary} summary
 * @param {Message[]} history as the model would be sent it now
 * @returns {Checkpoint}
 */
export function checkpointOf({ text, parts, kept_from, notice }, history) {
  const start = history.findIndex(({ id }) => id === kept_from);
  const kept = history
    .slice(start < 0 ? history.length : start)
    .map(({ id, role, content }) => ({ id, role, content: content.flatMap(portable) }))
    .filter(({ role, content }) => role !== "system" && content.length > 0);
  const said = kept.flatMap(({ role, content }) => content.flatMap(({ text }) => (text ? `[${role}]: ${text}` : [])));
  const rewarm = { keptFrom: kept_from, messages: JSON.parse(JSON.stringify([...messagesOf(parts), ...kept])) };
  // With a `keepID`, OpenCode would put its own shortened tail in place of `recent`.
  return { summary: notice, metadata: { keepID: null, recent: [text, ...said].join("\n\n"), rewarm } };
}

/**
 * A part in a form that can be stored, and that any model takes after a changed history.
 * @param {Part} part
 * @returns {Part[]}
 */
function portable(part) {
  if (part.type === "reasoning" || part.providerExecuted) return [];
  if (part.type === "media")
    return [{ type: "text", text: `[Attached earlier: ${part.filename ?? part.media?.mediaType}]` }];
  return [{ ...part, providerMetadata: undefined }];
}

/**
 * Puts the stored messages in place of the single one, in the person's role, that OpenCode makes of such a row.
 * @param {Message[]} messages
 */
export function expand(messages) {
  const at = messages.findIndex(({ metadata }) => metadata?.rewarm);
  const stored = messages[at]?.metadata?.rewarm?.messages;
  if (!stored) return;
  const Checked = /** @type {new (fields: Message) => Message} */ (messages[at].constructor);
  try {
    messages.splice(at, 1, ...stored.map((fields) => new Checked(fields)));
  } catch {
    // A later OpenCode may refuse this form. It then sends the text.
  }
}
