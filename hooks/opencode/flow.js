// Installed by rewarm. What happens in OpenCode, for both versions. The draft is always sent by OpenCode itself, so
// that it keeps its attachments, agent and model.

/** @import { About, Command, Effect, Event, MenuOption } from "../protocol" */
/** @import { Host } from "../opencode" */

import { setTimeout as sleep } from "node:timers/promises";

import { COMMANDS, numbered, tell, tellNow } from "./binary.js";
import { NO_ANSWER, afterMenu, carryOut, find, notSent } from "./effects.js";

/** Neither version reports a change of screen. */
const ROUTE_POLL_MS = 400;
const PATIENCE_MS = 10_000;
/** Drafts that OpenCode does not send. */
const NO_PROMPTS = ["", "exit", "quit", ":q"];

/** @param {() => unknown} condition */
async function until(condition) {
  for (const start = Date.now(); !condition(); await sleep(20)) {
    if (Date.now() - start > PATIENCE_MS) throw new Error("OpenCode did not get ready");
  }
}

/**
 * @param {Host} host
 * @returns {() => void} what to call when the UI closes
 */
export function connect(host) {
  /** @type {Map<string, Promise<Effect[] | undefined>>} What waits for the next prompt of a compacted session. */
  const reminders = new Map();
  let shown = "";
  let busy = false;
  let compacting = "";

  /**
   * @param {Event & Partial<About>} event
   * @returns {Event & About}
   */
  function call(event) {
    const session = event.session ?? host.session();
    return { session, cwd: host.folder(session), ...event };
  }

  /** @param {Event & Partial<About>} event */
  const report = (event) => tell("opencode", call(event));

  /** @param {Effect[] | undefined} effects */
  function show(effects) {
    const notice = find(effects, "notify");
    if (notice) host.toast(notice.text);
  }

  /** The prompt box, unless a dialog, a completion or the shell mode has the keys. */
  function box() {
    const editor = host.renderer.currentFocusedEditor;
    const { role, status, capture } = editor?.traits ?? {};
    return role === "prompt" && !status && !capture?.includes("submit") ? editor : undefined;
  }

  /** @param {string} command */
  async function inBox(command) {
    await until(box);
    host.dispatch(command);
  }

  /** The stash carries the draft over, with its images and pasted text. */
  async function moveDraft(/** @type {() => void} */ leave) {
    await inBox("prompt.stash");
    const old = box();
    try {
      leave();
      await until(() => box() && box() !== old);
    } finally {
      await inBox("prompt.stash.pop");
    }
  }

  /** @param {Extract<Effect, { do: "new-session" }>} to */
  async function startSession({ context, notice }) {
    if (!context) return moveDraft(() => host.dispatch("session.new"));
    const session = await host.createSession();
    await host.supply(session, context);
    await moveDraft(() => host.open(session));
    if (notice) host.toast(notice);
  }

  /** @param {string} session */
  async function compact(session) {
    await until(box);
    const draft = box()?.plainText;
    reminders.delete(session);
    compacting = session;
    await host.compact(session).finally(() => (compacting = ""));
    // That takes a while.
    if (host.session() !== session || box()?.plainText !== draft) throw new Error("you had moved on");
    // The event that proves its success may trail the answer.
    await until(() => reminders.has(session));
  }

  /**
   * @param {string} title
   * @param {MenuOption[]} options
   */
  async function ask(title, options) {
    // A long title runs into the dialog's own hint.
    const choice = await host.ask(`rewarm: ${title.replaceAll(". ", ".\n")}`, numbered(options));
    return options.find((option) => option.choice === choice);
  }

  /** @param {Effect[] | undefined} answer */
  async function send(answer) {
    const session = host.session();
    const effects = await afterMenu(answer, ask, report);
    const block = find(effects, "block");
    if (block) return host.toast(block.text);
    await carryOut(effects, {
      notify: ({ text }) => host.toast(text),
      supply: ({ text }) => host.supply(session, text),
      compact: () => compact(session),
      "new-session": startSession,
    });
    const reminder = host.session() === session ? find(await reminders.get(session), "supply") : undefined;
    reminders.delete(session);
    if (reminder) await host.supply(session, reminder.text);
    await inBox("prompt.submit");
  }

  /**
   * @param {Command} command
   * @param {string} text
   */
  async function answer(command, text) {
    host.alert(find(await report({ event: "command", command, text }), "answer")?.text ?? NO_ANSWER);
  }

  /** @param {string} command */
  const nameOf = (command) => (host.isTaken(command) ? `rewarm-${command}` : command);

  /** @returns {Promise<void> | undefined} the work that takes the place of sending, if any */
  function intercept() {
    const text = box()?.plainText.trim() ?? "";
    const [, name, words = ""] = /^\/(\S+)\s*(.*)$/s.exec(text) ?? [];
    if (NO_PROMPTS.includes(text) || (name && host.runsInUi(name))) return undefined;
    const command = [...COMMANDS.keys()].find((each) => name === nameOf(each) || name === `rewarm-${each}`);
    if (command) {
      host.dispatch("prompt.clear");
      return answer(command, words);
    }
    const session = host.session();
    if (session && (!host.isIdle(session) || host.isSubagent(session))) return undefined;
    const effects = tellNow("opencode", call({ event: session ? "prompt" : "first-prompt", text, model: host.model() }));
    return effects?.length || reminders.has(session) ? send(effects) : undefined;
  }

  host.onSubmit(() => {
    // A second Enter must not send the draft while a choice is being carried out. Other sessions need not wait.
    if (busy) return Boolean(box()) && (!compacting || compacting === host.session());
    try {
      const work = intercept();
      busy = Boolean(work);
      work?.catch((error) => host.toast(notSent(error))).finally(() => (busy = false));
      return busy;
    } catch {
      return false;
    }
  });

  host.addCommands(() =>
    [...COMMANDS].map(([command, title]) => ({
      id: `rewarm.${command}`,
      name: nameOf(command),
      title,
      takesWords: command !== "advise",
      run: (words) => answer(command, words ?? ""),
    })),
  );

  host.onEvent(async (event, session) => {
    if (session !== host.session() || host.isSubagent(session)) return;
    const reply = report({ event, session });
    // Supplied during a turn, a reminder would cause a request of its own.
    if (event === "compacted") reminders.set(session, reply);
    show(await reply);
  });

  const watcher = setInterval(async () => {
    const [left, entered] = [shown, host.session()];
    if (left === entered || host.isSubagent(entered)) return;
    shown = entered;
    if (left) await report({ event: "end", session: left });
    if (entered) show(await report({ event: "resumed", session: entered }));
  }, ROUTE_POLL_MS);

  return () => {
    clearInterval(watcher);
    if (shown) tellNow("opencode", call({ event: "end", session: shown }));
  };
}
