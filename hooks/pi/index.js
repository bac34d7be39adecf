// Installed by rewarm. Reports Pi's events to the binary, and carries out its effects.

/** @import { Command } from "../protocol" */
/** @import { Context, Pi, Run } from "../pi" */

import { COMMANDS } from "./binary.js";
import { handleCompactions } from "./compaction.js";
import { startCountdown } from "./countdown.js";
import { NO_ANSWER, carryOut } from "./effects.js";
import { handlePrompts } from "./prompts.js";
import { forModel, say, tell } from "./session.js";

/** @param {Pi} pi */
export default function (pi) {
  /** @type {Run} */
  const run = (ctx, effects, doers) =>
    carryOut(effects, {
      notify: ({ text }) => say(ctx, text),
      answer: ({ text }) => say(ctx, text),
      supply: ({ text }) => pi.sendMessage(forModel(text), { triggerTurn: false }),
      compact: ({ summary }) => compactions.start(ctx, summary),
      watch: () => compactions.watch(),
      ...doers,
    });
  const compactions = handleCompactions(pi, run);
  const movePrompt = handlePrompts(pi, run);
  /** @type {ReturnType<typeof startCountdown> | undefined} */
  let countdown;

  /**
   * @param {Context} ctx
   * @param {Command} command
   * @param {string} text
   */
  async function answer(ctx, command, text) {
    await run(ctx, (await tell(ctx, { event: "command", command, text })) ?? [{ do: "answer", text: NO_ANSWER }]);
  }

  pi.registerCommand("rewarm", {
    description: "advise, compact, handoff [focus] or pickup [words]",
    handler: (words, ctx) => {
      const [, name, text = ""] = /^\s*(\S*)\s*(.*)$/s.exec(words) ?? [];
      const known = /** @type {const} */ ([...COMMANDS.keys(), "compact"]).find((command) => command === name);
      return movePrompt(ctx) ?? answer(ctx, known ?? "advise", text);
    },
  });

  pi.on("session_start", async ({ reason }, ctx) => {
    // Only now are the person's own commands and templates known, and those keep their names.
    const taken = new Set(pi.getCommands().map((command) => command.name));
    for (const [name, description] of COMMANDS) {
      if (!taken.has(name)) pi.registerCommand(name, { description, handler: (text, ctx) => answer(ctx, name, text) });
    }
    if (ctx.mode !== "tui") return;
    countdown?.stop();
    countdown = startCountdown(
      () => tell(ctx, { event: "status" }),
      (text) => ctx.ui.setStatus("rewarm", text || undefined),
    );
    void countdown.refresh();
    if (reason === "reload") return;
    // The history is drawn after this, and would push an ordinary line out of sight.
    const effects = await tell(ctx, { event: reason === "new" ? "cleared" : "resumed" });
    await run(ctx, effects, { notify: ({ text }) => ctx.ui.setWidget("rewarm", text.split("\n")) });
  });

  pi.on("agent_start", async (_, ctx) => ctx.ui.setWidget("rewarm", undefined));

  pi.on("agent_settled", async (_, ctx) => {
    if (ctx.mode === "tui") await run(ctx, await tell(ctx, { event: "stop" }));
  });

  for (const change of /** @type {const} */ (["agent_settled", "session_compact", "session_tree", "model_select"])) {
    pi.on(change, async () => void countdown?.refresh());
  }

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    countdown?.stop();
    if (reason !== "reload") await tell(ctx, { event: "end" });
  });
}
