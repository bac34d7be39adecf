// The conversation after a compaction with the brief.

/** @import { SessionMessage } from "claude-code" */
/** @import { Summary } from "../../protocol" */

/**
 * The reminders and the brief as new messages. The agent's record holds tool output, so it is never the person's.
 * @param {Summary} summary
 * @returns {SessionMessage[]}
 */
export function written({ reminders, parts }) {
  /** @type {(role: SessionMessage["role"], text: string) => SessionMessage} */
  const message = (role, text) => ({ role, text: text.trim(), toolUses: [] });
  return [
    ...reminders.map((text) => message("user", `<system-reminder>\n${text}\n</system-reminder>`)),
    ...parts.map(({ author, text }) => message(author === "record" ? "assistant" : "user", text)),
  ];
}

/**
 * The real messages that stay are all from the row `keptFrom` on, and the searches that loaded tools.
 * @param {readonly SessionMessage[]} messages
 * @param {string | null} keptFrom
 */
export function divide(messages, keptFrom) {
  const named = messages.findIndex(({ handle }) => handle === keptFrom);
  const tail = new Set(messages.slice(named < 0 ? lastResponse(messages) : named));
  const calls = new Set([...toolSearches(messages), ...[...tail].flatMap(callsIn)]);
  /** @param {SessionMessage} message */
  const stays = (message) => tail.has(message) || callsIn(message).some((id) => calls.has(id));
  const spoken = withoutThinking(messages);
  return { kept: spoken.filter(stays), removed: spoken.filter((message) => !stays(message)) };
}

/**
 * Where the last response starts. The log may name no row of this list, as after a compaction, which copies its rows.
 * @param {readonly SessionMessage[]} messages
 */
function lastResponse(messages) {
  const end = messages.findLastIndex(({ role }) => role === "assistant");
  return messages.findLastIndex(({ role }, at) => at < end && role === "user") + 1;
}

/**
 * A tool that was loaded late is sent only while the result that named it is. This gives the first call to name each.
 * @param {readonly SessionMessage[]} messages
 */
function toolSearches(messages) {
  const searches = messages.flatMap(({ toolUses }) => toolUses).filter(({ tool }) => tool === "ToolSearch");
  const loads = searches.flatMap(({ tool_use_id, result }) => (result?.matches ?? []).map((tool) => [tool, tool_use_id]));
  return new Map(/** @type {[string, string][]} */ (loads.reverse())).values();
}

/**
 * The ids of the calls that a message makes or answers.
 * @param {SessionMessage} message
 */
function callsIn({ toolUses, toolResults = [] }) {
  return [...toolUses, ...toolResults].map(({ tool_use_id }) => tool_use_id);
}

/**
 * The API refuses thinking once the messages before it have changed.
 * @param {readonly SessionMessage[]} messages
 */
export function withoutThinking(messages) {
  return messages.filter(({ role, text, toolUses }) => role === "user" || text || toolUses.length > 0);
}
