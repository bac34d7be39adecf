// Installed by rewarm. Reports Pi's events to the binary, and carries out its replies.

/** @import { BridgeCall, BridgeReply, Menu } from "../bridge" */
/** @import { CommandContext, Context, Image, Input, InputResult, Pi } from "../pi" */

import { COMMANDS, NO_ANSWER, NOT_SENT, numbered, tell as tellBinary } from "./binary.js";

/**
 * @param {Context} ctx
 * @param {BridgeCall["event"]} event
 * @param {Partial<BridgeCall>} [fields]
 */
function tell(ctx, event, fields) {
  const { sessionManager: log, cwd } = ctx;
  const leaf = log.getLeafId() ?? undefined;
  // With no leaf the conversation is empty, whatever branches the file holds.
  const transcript = (leaf && log.getSessionFile()) || "";
  return tellBinary("pi", { event, session: log.getSessionId(), cwd, transcript, leaf, ...fields });
}

/** @param {string} content */
function forModel(content) {
  return { customType: "rewarm", content, display: false };
}

/**
 * Pi's menu has no keys for its rows, so digits are caught beside it.
 * @param {Context} ctx
 * @param {Menu} menu
 */
async function ask(ctx, menu) {
  const options = numbered(menu);
  const closer = new AbortController();
  let typed = "";
  const stopListening = ctx.ui.onTerminalInput((key) => {
    if (!options.some((option) => option.key === key)) return undefined;
    typed = key;
    closer.abort();
    return { consume: true };
  });
  const labels = options.map((option) => option.label);
  const picked = await ctx.ui.select(`rewarm: ${menu.title}`, labels, { signal: closer.signal }).finally(stopListening);
  return options.find((option) => option.label === picked || option.key === typed)?.choice;
}

/**
 * @param {Context} ctx
 * @returns {Promise<boolean>} whether it succeeded
 */
function compact(ctx) {
  return new Promise((resolve) => ctx.compact({ onComplete: () => resolve(true), onError: () => resolve(false) }));
}

/** @param {Pi} pi */
export default function (pi) {
  /** @type {{ prompt: Input, reply: BridgeReply } | undefined} A prompt on its way to a new session. */
  let moving;
  /** @type {Image[]} Those of a prompt that went back into the box, which holds only text. */
  let images = [];

  /**
   * @param {Context} ctx
   * @param {BridgeReply} reply
   */
  function deliver(ctx, { context, notice }) {
    if (context) pi.sendMessage(forModel(context));
    if (notice) ctx.ui.notify(notice, "info");
  }

  /**
   * @param {Context} ctx
   * @param {Input} prompt
   * @returns {InputResult}
   */
  function giveBack(ctx, prompt) {
    images = prompt.images ?? [];
    ctx.ui.setEditorText([prompt.text, ctx.ui.getEditorText()].filter(Boolean).join("\n"));
    ctx.ui.notify(NOT_SENT, "warning");
    return { action: "handled" };
  }

  /**
   * @param {CommandContext} ctx
   * @param {NonNullable<typeof moving>} move
   */
  async function sendInNewSession(ctx, { prompt, reply }) {
    const { cancelled } = await ctx.newSession({
      withSession: async (next) => {
        if (reply.context) await next.sendMessage(forModel(reply.context));
        if (reply.notice) next.ui.notify(reply.notice, "info");
        const content = [{ type: /** @type {const} */ ("text"), text: prompt.text }, ...(prompt.images ?? [])];
        // Not awaited, since it settles only when the whole reply has ended.
        next.sendUserMessage(content, { expandPromptTemplates: true }).catch(() => giveBack(next, prompt));
      },
    });
    if (cancelled) giveBack(ctx, prompt);
  }

  /**
   * @param {Context} ctx
   * @param {string} command
   * @param {string} text
   */
  async function answer(ctx, command, text) {
    const { notice } = await tell(ctx, "command", { command, text });
    ctx.ui.notify(notice ?? NO_ANSWER, "info");
  }

  pi.on("input", async (input, ctx) => {
    if (ctx.mode !== "tui" || input.source !== "interactive" || !ctx.isIdle()) return { action: "continue" };
    const prompt = { ...input, images: [...images.splice(0), ...(input.images ?? [])] };
    let reply = await tell(ctx, "prompt", { text: prompt.text });
    if (reply.menu) {
      const choice = await ask(ctx, reply.menu);
      if (!choice) return giveBack(ctx, prompt);
      reply = await tell(ctx, "chose", { choice });
      if (choice === "handoff" || choice === "fresh") {
        // Only a command may start a session.
        moving = { prompt, reply };
        pi.sendUserMessage("/rewarm", { expandPromptTemplates: true });
        return { action: "handled" };
      }
      if (choice !== "continue" && !(await compact(ctx))) return giveBack(ctx, prompt);
    }
    deliver(ctx, reply);
    const gainedImages = prompt.images.length > (input.images?.length ?? 0);
    return gainedImages ? { action: "transform", text: prompt.text, images: prompt.images } : { action: "continue" };
  });

  pi.registerCommand("rewarm", {
    description: "advise, handoff [focus] or pickup [words]",
    handler: (words, ctx) => {
      const move = moving;
      moving = undefined;
      if (move) return sendInNewSession(ctx, move);
      const [, command = "", text = ""] = /^\s*(\S*)\s*(.*)$/s.exec(words) ?? [];
      return answer(ctx, COMMANDS.has(command) ? command : "advise", text);
    },
  });

  pi.on("session_start", async ({ reason }, ctx) => {
    // Only now are the person's own commands and templates known, and those keep their names.
    const taken = new Set(pi.getCommands().map((command) => command.name));
    for (const [name, description] of COMMANDS) {
      if (!taken.has(name)) pi.registerCommand(name, { description, handler: (text, ctx) => answer(ctx, name, text) });
    }
    if (ctx.mode !== "tui" || reason === "reload") return;
    const { context, notice } = await tell(ctx, reason === "new" ? "cleared" : "resumed");
    deliver(ctx, { context });
    // The history is drawn after this, and would push a line out of sight.
    if (notice) ctx.ui.setWidget("rewarm", [notice]);
  });

  pi.on("agent_start", async (_, ctx) => ctx.ui.setWidget("rewarm", undefined));

  pi.on("agent_settled", async (_, ctx) => {
    if (ctx.mode === "tui") deliver(ctx, await tell(ctx, "stop"));
  });

  pi.on("session_before_compact", async ({ preparation: { firstKeptEntryId, tokensBefore } }, ctx) => {
    const { summary } = await tell(ctx, "compacting");
    return summary ? { compaction: { summary, firstKeptEntryId, tokensBefore } } : undefined;
  });

  pi.on("session_compact", async (_, ctx) => {
    const { context } = await tell(ctx, "compacted");
    // Left to itself, a message that comes during a run would cause a request of its own.
    if (context) pi.sendMessage(forModel(context), { triggerTurn: false });
  });

  // `ctx.compact` would abort the run, so the compaction is written between two of its requests.
  pi.on("turn_end", async (turn, ctx) => {
    if (ctx.mode === "tui" || turn.toolResults.length === 0) return undefined;
    const { summary } = await tell(ctx, "worker-step");
    if (!summary) return undefined;
    return { entries: [...turn.entries, { type: "compaction", summary, firstKeptEntryId: turn.messageEntryId }] };
  });

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason !== "reload") await tell(ctx, "end");
  });
}
