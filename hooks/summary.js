// Installed by rewarm. Turns a summary into messages, so that no tool output is sent in the person's role.

/** @import { Summary } from "./protocol" */

/**
 * The roles alternate, as some providers demand. rewarm's own words come first and last, in the user's.
 * @param {Summary["parts"]} parts
 */
export function messagesOf(parts) {
  /** @type {{ role: "user" | "assistant", content: [{ type: "text", text: string }] }[]} */
  const messages = [];
  for (const { author, text } of parts) {
    const role = author === "record" ? "assistant" : "user";
    const last = messages.at(-1);
    if (last?.role === role) last.content[0].text += text;
    else messages.push({ role, content: [{ type: "text", text }] });
  }
  return messages;
}
