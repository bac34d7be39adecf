// Installed by rewarm. Turns a hold into a picker, and answers rewarm's commands. The binary decides everything.

/** @import { EngineInterface, PromptSubmitInput, Register } from "claude-code" */
/** @import { BridgeReply } from "../../bridge" */

const PROGRAM = "${CLAUDE_PLUGIN_ROOT}/launch.sh";

/** What each choice runs before the prompt is sent. */
const COMMANDS = new Map([
  ["compact", "compact"],
  ["fresh", "clear"],
  ["handoff", "clear"],
]);

/**
 * Any failure reads as an empty reply, so the prompt goes through.
 * @param {EngineInterface} $
 * @param {Record<string, unknown>} fields
 * @returns {Promise<BridgeReply>}
 */
async function tell($, fields) {
  try {
    const [session, cwd, info, env] = await Promise.all([
      $.session.id(),
      $.session.cwd(),
      $.session.info(),
      $.process.hookEnv(),
    ]);
    const program = PROGRAM.replace(/^\$\{CLAUDE_PLUGIN_ROOT\}/, () => $.plugin.root);
    const stdin = JSON.stringify({ ...fields, session, cwd, transcript: info.transcriptPath });
    const { stdout } = await $.process.run([program, "hook", "claude-code"], { stdin, env, timeoutMs: 5000 });
    return JSON.parse(stdout);
  } catch {
    return {};
  }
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
 * @param {string} command
 * @param {PromptSubmitInput} prompt
 */
async function resetAndSend($, command, prompt) {
  if (!canResend(prompt)) {
    await $.command.run({ command });
    return;
  }
  try {
    await $.prompt.fill({ text: "" });
    await $.command.run({ command });
    if (prompt.command) {
      await $.command.run({ command: prompt.command.name, args: prompt.command.args });
      return;
    }
    const sent = await $.prompt.submit({ text: prompt.text, asUser: true });
    if (sent.drop === undefined) return;
  } catch {
    // The reset failed or was stopped.
  }
  await $.prompt.fill({ text: prompt.text, mode: "append" });
}

/** @type {Register} */
export const register = (on) => {
  on("prompt.submit", async ($, prompt, next) => {
    if (prompt.turnId || prompt.command?.name.startsWith("rewarm:")) return next(prompt);
    if (prompt.origin.kind !== "composer") {
      await tell($, { event: "unattended-prompt", text: prompt.text });
      return next(prompt);
    }
    // A held slash command stays in the box only where a mod is loaded, so the command hook's keys depend on it.
    if (prompt.command) await $.env.set("REWARM_MOD", "1");
    // Without its dialog there is no picker, and the command hook holds the prompt in text.
    if (!(await $.tool.list()).some((tool) => tool.name === "AskUserQuestion")) return next(prompt);
    const { menu } = await tell($, { event: "prompt", text: prompt.text });
    if (!menu) return next(prompt);

    const labels = menu.options.map((option) => option.label);
    const picked = await $.ui.ask(menu.title, { header: "rewarm", options: labels }).catch(() => undefined);
    const choice = menu.options.find((option) => option.label === picked)?.choice;
    if (!choice) {
      // Words typed into the dialog join the draft.
      if (picked) $.clock.after(0, () => $.prompt.fill({ text: ` ${picked}`, mode: "append" }));
      return { drop: "rewarm: nothing was sent. Enter sends it as it is." };
    }
    await tell($, { event: "chose", choice });
    const command = COMMANDS.get(choice);
    if (!command) return next(prompt);

    // A command cannot run while this hook is waited on.
    $.clock.after(0, () => resetAndSend($, command, prompt));
    const then = canResend(prompt) ? "then your prompt" : "then press Enter to send your prompt with its attachments";
    return { drop: `rewarm: /${command}, ${then}.` };
  });

  // Answered here, a command leaves the box empty; blocked by the command hook, it would stay there.
  on("command.run", async ($, run, next) => {
    const [, command] = /^rewarm:(advise|handoff|pickup)$/.exec(run.command) ?? [];
    const { notice } = command ? await tell($, { event: "command", command, text: run.args }) : {};
    // The text is shown as Markdown, so it is indented into a code block.
    return notice ? { text: `/${command}\n\n${notice.replace(/^/gm, "    ")}`, isTextDisplayOnly: true } : next(run);
  });
};
