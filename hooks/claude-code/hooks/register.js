// Installed by rewarm. Reports what happens in Claude Code to the binary, and carries out its effects.

/** @import { Register } from "claude-code" */
/** @import { Command } from "../../protocol" */

import { noteReply, setRewound, tellWhenIdle } from "./binary.js";
import { finish, forgetCompaction, onCompact, onCompactFailed, onReminder, onRequest, onToolsDone } from "./compaction.js";
import { onHintDrawn, onStateChanged, restartCountdown } from "./countdown.js";
import { find } from "./effects.js";
import { onMention } from "./mentions.js";
import { onPrompt } from "./prompt.js";
import { keepHidden, onMessageDrawn } from "./screen.js";
import { onUndo } from "./undo.js";

/** @type {Register} */
export const register = (on) => {
  on("session.start", async ($, start, next) => {
    // What the command hooks offer and pass on depends on whether a mod is loaded.
    await $.env.set("REWARM_MOD", "1");
    await restartCountdown($);
    return next(start);
  });

  on("session.load", async ($, load, next) => {
    const loaded = await next(load);
    if (loaded.skip) return loaded;
    forgetCompaction();
    const isRewind = Boolean(load.id && load.messages);
    await Promise.all([setRewound($, isRewind), isRewind && keepHidden($)]);
    await restartCountdown($);
    return loaded;
  });

  on("command.run", async ($, typed, next) => {
    // Answered here, a command leaves the box empty; blocked by the command hook, it would stay there.
    const command = /** @type {Command | undefined} */ (/^rewarm:(advise|handoff|pickup)$/.exec(typed.command)?.[1]);
    const answer = command && find(await tellWhenIdle($, { event: "command", command, text: typed.args }), "answer");
    // The text is shown as Markdown, so it is indented into a code block.
    return answer ? { text: `/${command}\n\n${answer.text.replace(/^/gm, "    ")}`, isTextDisplayOnly: true } : next(typed);
  });

  // This is the last row of a typed `/compact`. A line that is shown sooner is wiped with the old conversation.
  on("session.append", { door: "compaction", message: { type: "user" } }, async ($, row, next) => {
    const stored = await next(row);
    if (!row.agentId) await finish($);
    return stored;
  });

  // Esc can end a turn between the lowering of the threshold and the request.
  on("turn.complete", async ($, turn, next) => {
    if (!turn.agentId) await Promise.all([finish($), noteReply($), keepHidden($)]);
    return next(turn);
  });

  on("prompt.mention", onMention);
  on("prompt.submit", onPrompt);
  on("prompt.attachment", onReminder);
  on("classic.PostToolBatch", onToolsDone);
  on("session.compact", { trigger: "manual", instructions: "undo" }, onUndo).catch(async () => ({ skip: "rewarm failed" }));
  on("session.compact", onCompact).catch(onCompactFailed);
  on("turn.step", onRequest);
  on("session.state", onStateChanged);
  on("ui.render", { component: ["UserMessage", "AssistantMessage"] }, onMessageDrawn);
  on("ui.render", { component: "PromptHint" }, onHintDrawn);
};
