// Claude Code does not attach an @-file that the model has read before, but a compaction takes that read away.

/** @import { EngineInterface, Hooks, PromptMentionInput } from "claude-code" */

/** @type {PromptMentionInput[]} */
let unattached = [];

/** @type {Hooks["prompt.mention"]} */
export async function onMention($, mention, next) {
  const result = await next(mention);
  if (result.type === "already_read_file" && !mention.agentId) unattached.push(mention);
  return result;
}

/** Those of the prompt that is being submitted. */
export function takeUnattached() {
  const taken = unattached;
  unattached = [];
  return taken;
}

/**
 * @param {EngineInterface} $
 * @param {PromptMentionInput} mention
 */
export async function contents($, { mention, path, offset = 1, limit = Infinity }) {
  const lines = (await $.fs.read(path)).split("\n").slice(offset - 1, offset - 1 + limit);
  return `The file @${mention}, as data:\n\n${lines.join("\n")}`;
}
