// Installed by rewarm. Reports prompts and commands to the binary, and carries out its effects.

/** @import { EngineInterface, PromptSubmitInput, Register } from "claude-code" */
/** @import { About, Command, Effect, Event, MenuOption } from "../../protocol" */

import { afterMenu, carryOut, find, notSent, parse, serialise } from "./effects.js";

const PROGRAM = "${CLAUDE_PLUGIN_ROOT}/launch.sh";

/**
 * @param {EngineInterface} $
 * @param {Event & Partial<About>} event
 * @returns {Promise<Effect[] | undefined>} nothing if the binary failed
 */
async function tell($, event) {
  try {
    const [session, cwd, info, env] = await Promise.all([
      $.session.id(),
      $.session.cwd(),
      $.session.info(),
      $.process.hookEnv(),
    ]);
    const program = PROGRAM.replace(/^\$\{CLAUDE_PLUGIN_ROOT\}/, () => $.plugin.root);
    const stdin = serialise({ ...event, session, cwd, transcript: info.transcriptPath });
    return parse((await $.process.run([program, "hook", "claude-code"], { stdin, env, timeoutMs: 5000 })).stdout);
  } catch {
    return undefined;
  }
}

/**
 * @param {EngineInterface} $
 * @param {string} title
 * @param {MenuOption[]} options
 */
async function ask($, title, options) {
  const picked = await $.ui.ask(title, { header: "rewarm", options: options.map((option) => option.label) });
  const option = options.find((each) => each.label === picked);
  // Words typed into the dialog join the draft.
  if (!option) $.clock.after(0, () => $.prompt.fill({ text: ` ${picked}`, mode: "append" }));
  return option;
}

/**
 * @param {EngineInterface} $
 * @param {string} text
 */
async function supply($, text) {
  const { deny } = await $.session.append({ message: { type: "user", content: [{ type: "text", text }] } });
  if (deny !== undefined) throw new Error(deny);
}

/**
 * @param {EngineInterface} $
 * @param {Effect[]} effects
 */
function run($, effects) {
  return carryOut(effects, {
    notify: ({ text }) => $.ui.log(text),
    supply: ({ text }) => supply($, text),
    async compact({ summary }) {
      if (summary) throw new Error("this mod cannot supply a summary");
      await $.command.run({ command: "compact" });
    },
    async "new-session"({ context, notice }) {
      const left = await $.session.id();
      await $.command.run({ command: "clear" });
      if ((await $.session.id()) === left) throw new Error("/clear did not happen");
      if (context) await supply($, context);
      if (notice) $.ui.log(notice);
    },
  });
}

/**
 * A prompt that a plugin sends loses its images and @-files, so such a one is left in the box for Enter.
 * @param {PromptSubmitInput} prompt
 */
function canResend(prompt) {
  return !prompt.attachments?.length && !/(^|\s)@\S/.test(prompt.text);
}

/**
 * @param {EngineInterface} $
 * @param {Effect[]} effects
 * @param {PromptSubmitInput} prompt
 */
async function resetAndSend($, effects, prompt) {
  const resends = canResend(prompt);
  try {
    if (resends) await $.prompt.fill({ text: "" });
    await run($, effects);
    if (resends && prompt.command) {
      await $.command.run({ command: prompt.command.name, args: prompt.command.args });
    } else if (resends) {
      const { drop } = await $.prompt.submit({ text: prompt.text, asUser: true });
      if (drop !== undefined) throw new Error(drop);
    }
  } catch (error) {
    if (resends) await $.prompt.fill({ text: prompt.text, mode: "append" });
    $.ui.log(notSent(error));
  }
}

/** @type {Register} */
export const register = (on) => {
  // The command hooks' keys, and the way in which they pass on a brief, depend on whether a mod is loaded.
  on("session.start", async ($, start, next) => {
    await $.env.set("REWARM_MOD", "1");
    return next(start);
  });

  on("prompt.submit", async ($, prompt, next) => {
    if (prompt.turnId || prompt.command?.name.startsWith("rewarm:")) return next(prompt);
    const event = prompt.origin.kind === "composer" ? "prompt" : "unattended-prompt";
    const menu = (await $.tool.list()).some((tool) => tool.name === "AskUserQuestion");
    const effects = await afterMenu(
      await tell($, { event, text: prompt.text, menu }),
      (title, options) => ask($, title, options),
      (chosen) => tell($, chosen),
    );
    const block = find(effects, "block");
    if (block) return { drop: block.text };
    if (find(effects, "compact") || find(effects, "new-session")) {
      // A command cannot run while this hook is waited on.
      $.clock.after(0, () => resetAndSend($, effects, prompt));
      const then = canResend(prompt) ? "then your prompt" : "then press Enter to send your prompt with its attachments";
      return { drop: `rewarm: ${find(effects, "compact") ? "/compact" : "/clear"}, ${then}.` };
    }
    const failure = await run($, effects).catch(notSent);
    return failure ? { drop: failure } : next(prompt);
  });

  // Answered here, a command leaves the box empty; blocked by the command hook, it would stay there.
  on("command.run", async ($, typed, next) => {
    const command = /** @type {Command | undefined} */ (/^rewarm:(advise|handoff|pickup)$/.exec(typed.command)?.[1]);
    const answer = command && find(await tell($, { event: "command", command, text: typed.args }), "answer");
    // The text is shown as Markdown, so it is indented into a code block.
    return answer ? { text: `/${command}\n\n${answer.text.replace(/^/gm, "    ")}`, isTextDisplayOnly: true } : next(typed);
  });
};
