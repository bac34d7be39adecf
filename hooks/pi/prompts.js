// Installed by rewarm. A prompt in Pi: its menu, giving it back, and moving it to a new session.

/** @import { Effect, MenuOption } from "../protocol" */
/** @import { CommandContext, Context, Input, InputResult, Pi, Run } from "../pi" */

import { numbered } from "./binary.js";
import { afterMenu, notSent } from "./effects.js";
import { forModel, say, tell } from "./session.js";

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

/**
 * @param {Pi} pi
 * @param {Run} run
 * @returns {(ctx: CommandContext) => Promise<void> | undefined} moves the prompt that waits for a new session, if any
 */
export function handlePrompts(pi, run) {
  /** @type {{ prompt: Input, to: Extract<Effect, { do: "new-session" }> } | undefined} */
  let moving;
  /** @type {Input | undefined} The box holds only text, so the images of a prompt that went back wait here. */
  let givenBack;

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
    if (images.length && !isResent)
      ctx.ui.notify("rewarm: the held prompt's images were not sent with this one.", "info");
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
          next
            .sendUserMessage(content, { expandPromptTemplates: true })
            .catch((error) => giveBack(next, prompt, notSent(error)));
        },
      });
      if (cancelled) throw new Error("the new session was cancelled");
    } catch (error) {
      giveBack(current, prompt, notSent(error));
    }
  }

  /**
   * Nobody could send this prompt again, so it goes on whatever fails.
   * @param {Context} ctx
   * @param {Input} input
   * @returns {Promise<InputResult>}
   */
  async function onUnattended(ctx, { text }) {
    // In the terminal UI it is an extension's, and must not take a brief that waits for the person's own.
    const effects = await tell(ctx, { event: ctx.mode === "tui" ? "unattended-prompt" : "prompt", text });
    await run(ctx, effects).catch((error) => say(ctx, `rewarm did not compact: ${error.message}`));
    return { action: "continue" };
  }

  /**
   * @param {Context} ctx
   * @param {Input} input
   */
  async function onTyped(ctx, input) {
    const prompt = { ...input, images: imagesOf(ctx, input) };
    const effects = await afterMenu(
      await tell(ctx, { event: "prompt", text: prompt.text }),
      (title, options) => ask(ctx, title, options),
      (chosen) => tell(ctx, chosen),
    );
    const gainedImages = prompt.images.length > (input.images?.length ?? 0);
    /** @type {InputResult} */
    let result = gainedImages
      ? { action: "transform", text: prompt.text, images: prompt.images }
      : { action: "continue" };
    await run(ctx, effects, {
      block: ({ text }) => (result = giveBack(ctx, prompt, text)),
      // Only a command may start a session.
      "new-session"(to) {
        [moving, result] = [{ prompt, to }, { action: "handled" }];
        pi.sendUserMessage("/rewarm", { expandPromptTemplates: true });
      },
    }).catch((error) => (result = giveBack(ctx, prompt, notSent(error))));
    return result;
  }

  pi.on("input", async (input, ctx) => {
    if (!ctx.isIdle()) return { action: "continue" };
    return ctx.mode === "tui" && input.source === "interactive" ? onTyped(ctx, input) : onUnattended(ctx, input);
  });

  return (ctx) => {
    const move = moving;
    moving = undefined;
    return move && sendInNewSession(ctx, move);
  };
}
