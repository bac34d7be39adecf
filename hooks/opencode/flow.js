// Installed by rewarm. What happens in OpenCode, for both versions. The draft is always sent by OpenCode itself, so
// that it keeps its attachments, agent and model.

/** @import { About, Command, Effect, Event, MenuOption, Summary } from "../protocol" */
/** @import { Host } from "../opencode" */

import { COMMANDS, asksForBrief, numbered, tell, tellNow } from "./binary.js";
import { startCountdown } from "./countdown.js";
import { draftOf, until } from "./draft.js";
import { NO_ANSWER, afterMenu, carryOut, find, notSent } from "./effects.js";

/** Neither version reports a change of screen. */
const ROUTE_POLL_MS = 400;
/** Drafts that OpenCode does not send. */
const NO_PROMPTS = ["", "exit", "quit", ":q"];
const COMPACT_TITLE = "Compact with the brief, as /compact brief does. Costs no tokens";

/**
 * The dialog cuts a long row short, so all but the first sentence goes on lines below it.
 * @param {MenuOption & { key: string }} option
 */
function asRow({ choice, key, label }) {
  const [, title = label, rest = ""] = /^(\d+\. .*?)\. (.*)$/.exec(label) ?? [];
  return { value: choice, key, title, details: rest.match(/\S.{0,63}(?= |$)/g) ?? [] };
}

/**
 * @param {Host} host
 * @returns {() => void} what to call when the UI closes
 */
export function connect(host) {
  const { box, inBox, moveDraft } = draftOf(host);
  /** @type {Map<Command, string>} */
  const commands = host.takesSummary ? new Map([...COMMANDS, ["compact", COMPACT_TITLE]]) : COMMANDS;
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
    return {
      session,
      cwd: host.folder(session),
      listed: host.listed(session),
      takes_summary: host.takesSummary,
      ...event,
    };
  }

  /** @param {Event & Partial<About>} event */
  const report = (event) => tell("opencode", call(event));

  /** @param {Effect[] | undefined} effects */
  function show(effects) {
    const notice = find(effects, "notify");
    if (notice) host.toast(notice.text);
  }

  /** @param {Extract<Effect, { do: "new-session" }>} to */
  async function startSession({ context, notice }) {
    if (!context) return moveDraft(() => host.dispatch("session.new"));
    const session = await host.createSession();
    await host.supply(session, context);
    await moveDraft(() => host.open(session));
    if (notice) host.toast(notice);
  }

  /**
   * @param {string} session
   * @param {Summary | null} summary
   */
  async function compact(session, summary) {
    await until(box);
    const draft = box()?.plainText;
    reminders.delete(session);
    compacting = session;
    await host.compact(session, summary).finally(() => (compacting = ""));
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
    const choice = await host.ask(`rewarm: ${title.replaceAll(". ", ".\n")}`, numbered(options).map(asRow));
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
      compact: ({ summary }) => compact(session, summary),
      // The server half asks for itself.
      watch() {},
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
    const session = host.session();
    await carryOut((await report({ event: "command", command, text })) ?? [{ do: "answer", text: NO_ANSWER }], {
      answer: ({ text }) => host.alert(text),
      notify: ({ text }) => host.toast(text),
      // Not awaited, since it ends only with a running turn.
      compact: ({ summary }) =>
        void host.compact(session, summary).catch((error) => host.alert(`Nothing was compacted: ${error.message}.`)),
    });
  }

  /** @param {string} command */
  const nameOf = (command) => (command === "compact" || host.isTaken(command) ? `rewarm-${command}` : command);

  /** @returns {Promise<void> | undefined} the work that takes the place of sending, if any */
  function intercept() {
    const text = box()?.plainText.trim() ?? "";
    const [, name, words = ""] = /^\/(\S+)\s*(.*)$/s.exec(text) ?? [];
    if (NO_PROMPTS.includes(text) || (name && host.runsInUi(name))) return undefined;
    const isNamed = (/** @type {Command} */ each) => name === nameOf(each) || name === `rewarm-${each}`;
    // OpenCode's own `/compact` takes no words, and would send these as a prompt.
    const command = name === "compact" && asksForBrief(words) ? "compact" : [...commands.keys()].find(isNamed);
    if (command) {
      host.dispatch("prompt.clear");
      return answer(command, words);
    }
    const session = host.session();
    if (session && (!host.isIdle(session) || host.isSubagent(session))) return undefined;
    const effects = tellNow(
      "opencode",
      call({ event: session ? "prompt" : "first-prompt", text, model: host.model() }),
    );
    return effects?.some((effect) => effect.do !== "watch") || reminders.has(session) ? send(effects) : undefined;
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
    [...commands].map(([command, title]) => ({
      id: `rewarm.${command}`,
      name: nameOf(command),
      title,
      takesWords: command === "handoff" || command === "pickup",
      run: (words) => answer(command, words ?? ""),
    })),
  );

  const countdown = startCountdown(() => {
    if (!shown) return undefined;
    // Said again each time, for a server that has restarted.
    host.attend(shown);
    return report({ event: "status", session: shown });
  }, host.setFooter);

  host.onEvent(async (event, session) => {
    if (session !== host.session() || host.isSubagent(session)) return;
    const reply = report({ ...event, session });
    // Supplied during a turn, a reminder would cause a request of its own.
    if (event.event === "compacted") reminders.set(session, reply);
    show(await reply);
    await countdown.refresh();
  });

  const watcher = setInterval(async () => {
    const [left, entered] = [shown, host.session()];
    if (left === entered || host.isSubagent(entered)) return;
    shown = entered;
    void countdown.refresh();
    if (left) await report({ event: "end", session: left });
    if (entered) show(await report({ event: "resumed", session: entered }));
  }, ROUTE_POLL_MS);

  return () => {
    clearInterval(watcher);
    countdown.stop();
    if (shown) tellNow("opencode", call({ event: "end", session: shown }));
  };
}
