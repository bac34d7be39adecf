// Installed by rewarm. What happens in OpenCode, for both versions. The draft is always sent by OpenCode itself, so
// that it keeps its attachments, agent and model.

/** @import { BridgeCall, BridgeReply, Menu } from "../bridge" */
/** @import { Host } from "../opencode" */

import { setTimeout as sleep } from "node:timers/promises";

import { COMMANDS, NO_ANSWER, NOT_SENT, numbered, tell, tellNow } from "./binary.js";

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
  /** @type {Map<string, Promise<BridgeReply>>} What waits for the next prompt of a compacted session. */
  const reminders = new Map();
  let shown = "";
  let busy = false;
  let compacting = "";

  /**
   * @param {BridgeCall["event"]} event
   * @param {Partial<BridgeCall>} [fields]
   * @returns {BridgeCall}
   */
  function call(event, fields) {
    const session = fields?.session ?? host.session();
    return { event, session, cwd: host.folder(session), ...fields };
  }

  /** @type {(...args: Parameters<typeof call>) => Promise<BridgeReply>} */
  const report = (event, fields) => tell("opencode", call(event, fields));

  /** @param {BridgeReply} reply */
  function show({ notice }) {
    if (notice) host.toast(notice);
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

  /** @param {string} [context] */
  async function startSession(context) {
    if (!context) return moveDraft(() => host.dispatch("session.new"));
    const session = await host.createSession();
    await host.supply(session, context);
    await moveDraft(() => host.open(session));
  }

  /** @param {string} [context] */
  async function supplyHere(context) {
    const session = host.session();
    const reminder = reminders.get(session);
    reminders.delete(session);
    for (const text of [(await reminder)?.context, context]) {
      if (text) await host.supply(session, text);
    }
  }

  /** @param {Menu} menu */
  async function chooseAndSend(menu) {
    const session = host.session();
    // A long title runs into the dialog's own hint.
    const choice = await host.ask(`rewarm: ${menu.title.replaceAll(". ", ".\n")}`, numbered(menu));
    if (!choice) return host.toast(NOT_SENT);
    const reply = await report("chose", { choice });
    if (choice === "compact" || choice === "compact-with-brief") {
      await until(box);
      const draft = box()?.plainText;
      reminders.delete(session);
      compacting = session;
      await host.compact(session).finally(() => (compacting = ""));
      // That takes a while, and the person may have moved on.
      if (host.session() !== session || box()?.plainText !== draft) return host.toast(NOT_SENT);
      // The event that proves its success may trail the answer.
      await until(() => reminders.has(session));
    }
    await send(reply, choice === "handoff" || choice === "fresh");
  }

  /**
   * @param {BridgeReply} reply
   * @param {boolean} inNewSession
   */
  async function send(reply, inNewSession) {
    await (inNewSession ? startSession(reply.context) : supplyHere(reply.context));
    show(reply);
    await inBox("prompt.submit");
  }

  /**
   * @param {string} command
   * @param {string} text
   */
  async function answer(command, text) {
    const { notice } = await report("command", { command, text });
    host.alert(notice ?? NO_ANSWER);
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
    const reply = tellNow("opencode", call(session ? "prompt" : "first-prompt", { text, model: host.model() }));
    if (reply.menu) return chooseAndSend(reply.menu);
    return reply.context || reminders.has(session) ? send(reply, !session) : undefined;
  }

  host.onSubmit(() => {
    // A second Enter must not send the draft while a choice is being carried out. Other sessions need not wait.
    if (busy) return Boolean(box()) && (!compacting || compacting === host.session());
    try {
      const work = intercept();
      busy = Boolean(work);
      work?.catch((error) => host.toast(`${NOT_SENT} (${error?.message ?? error})`)).finally(() => (busy = false));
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
    const reply = report(event, { session });
    // Supplied during a turn, a reminder would cause a request of its own.
    if (event === "compacted") reminders.set(session, reply);
    show(await reply);
  });

  const watcher = setInterval(async () => {
    const [left, entered] = [shown, host.session()];
    if (left === entered || host.isSubagent(entered)) return;
    shown = entered;
    if (left) await report("end", { session: left });
    if (entered) show(await report("resumed", { session: entered }));
  }, ROUTE_POLL_MS);

  return () => {
    clearInterval(watcher);
    if (shown) tellNow("opencode", call("end", { session: shown }));
  };
}
