// Installed by rewarm. Reports Pi's events to the binary, and carries out its effects.

/** @import { Command, Effect, Event, MenuOption } from "../protocol" */
/** @import { CommandContext, Context, Input, InputResult, Pi } from "../pi" */

import { COMMANDS, numbered, tell as tellBinary } from "./binary.js";
import { NO_ANSWER, afterMenu, carryOut, find, notSent } from "./effects.js";

/**
 * @param {Context} ctx
 * @param {Event} event
 */
function tell(ctx, event) {
  const { sessionManager: log, cwd, model } = ctx;
  const leaf = log.getLeafId() ?? undefined;
  // With no leaf the conversation is empty, whatever branches the file holds.
  const transcript = (leaf && log.getSessionFile()) || "";
  const about = { session: log.getSessionId(), cwd, transcript, leaf, window: model?.contextWindow };
  return tellBinary("pi", { ...event, ...about, unattended: ctx.mode !== "tui" });
}

/** @param {string} content */
function forModel(content) {
  return { customType: "rewarm", content, display: false };
}

/**
 * Pi's menu has no keys for its rows, so digits are caught beside it.
 * @param {Context} ctx
 * @param {string} title
 * @param {MenuOption[]} choices
 */
async function ask(ctx, title, choices) {
  const options = numbered(choices);
  const closer = new AbortController();
  let typed = "";
  const stopListening = ctx.ui.onTerminalInput((key) => {
    if (!options.some((option) => option.key === key)) return undefined;
    typed = key;
    closer.abort();
    return { consume: true };
  });
  const labels = options.map((option) => option.label);
  const picked = await ctx.ui.select(`rewarm: ${title}`, labels, { signal: closer.signal }).finally(stopListening);
  return options.find((option) => option.label === picked || option.key === typed);
}

/** @param {Pi} pi */
export default function (pi) {
  /** @type {{ prompt: Input, to: Extract<Effect, { do: "new-session" }> } | undefined} */
  let moving;
  /** @type {Input | undefined} The box holds only text, so the images of a prompt that went back wait here. */
  let givenBack;
  /** @type {string | null} The summary of the compaction that this plugin has started. */
  let ownSummary = null;

  /**
   * @param {Context} ctx
   * @param {Effect[] | undefined} effects
   * @param {import("./effects.js").Doers} [doers] for the effects that go differently at this event
   */
  function run(ctx, effects, doers) {
    return carryOut(effects, {
      notify: ({ text }) => ctx.ui.notify(text, "info"),
      supply: ({ text }) => pi.sendMessage(forModel(text), { triggerTurn: false }),
      async compact({ summary }) {
        ownSummary = summary;
        await new Promise((onComplete, onError) => ctx.compact({ onComplete, onError })).finally(() => (ownSummary = null));
      },
      ...doers,
    });
  }

  /**
   * @param {Context} ctx
   * @param {Input} prompt
   * @param {string} why
   * @returns {InputResult}
   */
  function giveBack(ctx, prompt, why) {
    givenBack = prompt;
    ctx.ui.setEditorText([prompt.text, ctx.ui.getEditorText()].filter(Boolean).join("\n"));
    ctx.ui.notify(why, "warning");
    return { action: "handled" };
  }

  /**
   * The images of a prompt that was given back go only with that prompt's words.
   * @param {Context} ctx
   * @param {Input} input
   */
  function imagesOf(ctx, input) {
    const { text = "", images = [] } = givenBack ?? {};
    givenBack = undefined;
    const isResent = text.trim() ? input.text.includes(text.trim()) : !input.text.trim();
    if (images.length && !isResent) ctx.ui.notify("rewarm: the held prompt's images were not sent with this one.", "info");
    return [...(isResent ? images : []), ...(input.images ?? [])];
  }

  /**
   * @param {CommandContext} ctx
   * @param {NonNullable<typeof moving>} move
   */
  async function sendInNewSession(ctx, { prompt, to }) {
    let current = /** @type {Context} */ (ctx);
    try {
      const { cancelled } = await ctx.newSession({
        withSession: async (next) => {
          current = next;
          if (to.context) await next.sendMessage(forModel(to.context));
          if (to.notice) next.ui.notify(to.notice, "info");
          const content = [{ type: /** @type {const} */ ("text"), text: prompt.text }, ...(prompt.images ?? [])];
          // Not awaited, since it settles only when the whole reply has ended.
          next.sendUserMessage(content, { expandPromptTemplates: true }).catch((error) => giveBack(next, prompt, notSent(error)));
        },
      });
      if (cancelled) throw new Error("the new session was cancelled");
    } catch (error) {
      giveBack(current, prompt, notSent(error));
    }
  }

  /**
   * @param {Context} ctx
   * @param {Command} command
   * @param {string} text
   */
  async function answer(ctx, command, text) {
    ctx.ui.notify(find(await tell(ctx, { event: "command", command, text }), "answer")?.text ?? NO_ANSWER, "info");
  }

  pi.on("input", async (input, ctx) => {
    if (ctx.mode !== "tui" || input.source !== "interactive" || !ctx.isIdle()) return { action: "continue" };
    const prompt = { ...input, images: imagesOf(ctx, input) };
    const effects = await afterMenu(
      await tell(ctx, { event: "prompt", text: prompt.text }),
      (title, options) => ask(ctx, title, options),
      (chosen) => tell(ctx, chosen),
    );
    const gainedImages = prompt.images.length > (input.images?.length ?? 0);
    /** @type {InputResult} */
    let result = gainedImages ? { action: "transform", text: prompt.text, images: prompt.images } : { action: "continue" };
    await run(ctx, effects, {
      block: ({ text }) => (result = giveBack(ctx, prompt, text)),
      // Only a command may start a session.
      "new-session"(to) {
        [moving, result] = [{ prompt, to }, { action: "handled" }];
        pi.sendUserMessage("/rewarm", { expandPromptTemplates: true });
      },
    }).catch((error) => (result = giveBack(ctx, prompt, notSent(error))));
    return result;
  });

  pi.registerCommand("rewarm", {
    description: "advise, handoff [focus] or pickup [words]",
    handler: (words, ctx) => {
      const move = moving;
      moving = undefined;
      if (move) return sendInNewSession(ctx, move);
      const [, name, text = ""] = /^\s*(\S*)\s*(.*)$/s.exec(words) ?? [];
      return answer(ctx, [...COMMANDS.keys()].find((command) => command === name) ?? "advise", text);
    },
  });

  pi.on("session_start", async ({ reason }, ctx) => {
    // Only now are the person's own commands and templates known, and those keep their names.
    const taken = new Set(pi.getCommands().map((command) => command.name));
    for (const [name, description] of COMMANDS) {
      if (!taken.has(name)) pi.registerCommand(name, { description, handler: (text, ctx) => answer(ctx, name, text) });
    }
    if (ctx.mode !== "tui" || reason === "reload") return;
    // The history is drawn after this, and would push an ordinary line out of sight.
    const effects = await tell(ctx, { event: reason === "new" ? "cleared" : "resumed" });
    await run(ctx, effects, { notify: ({ text }) => ctx.ui.setWidget("rewarm", text.split("\n")) });
  });

  pi.on("agent_start", async (_, ctx) => ctx.ui.setWidget("rewarm", undefined));

  pi.on("agent_settled", async (_, ctx) => {
    if (ctx.mode === "tui") await run(ctx, await tell(ctx, { event: "stop" }));
  });

  pi.on("session_before_compact", async ({ preparation: { firstKeptEntryId, tokensBefore } }, ctx) => {
    const summary = find(await tell(ctx, { event: "compacting" }), "summarise")?.text ?? ownSummary;
    return summary ? { compaction: { summary, firstKeptEntryId, tokensBefore } } : undefined;
  });

  pi.on("session_compact", async (_, ctx) => run(ctx, await tell(ctx, { event: "compacted" })));

  // `ctx.compact` would abort the run, so the compaction is written between two of its requests.
  pi.on("turn_end", async (turn, ctx) => {
    if (ctx.mode === "tui" || turn.toolResults.length === 0) return undefined;
    const summary = find(await tell(ctx, { event: "worker-step" }), "summarise")?.text;
    if (!summary) return undefined;
    return { entries: [...turn.entries, { type: "compaction", summary, firstKeptEntryId: turn.messageEntryId }] };
  });

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason !== "reload") await tell(ctx, { event: "end" });
  });
}
