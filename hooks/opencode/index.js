// Installed by rewarm. The half that runs in the server of OpenCode 2. It alone can supply a summary, and it sees the
// prompts of every client: the terminal UI, `opencode run`, editors, and the desktop and web apps.

/** @import { Event, Summary } from "../protocol" */
/** @import { Server, Terminal } from "../opencode" */

import { tell } from "./binary.js";
import { CHANNEL, listing } from "./channel.js";
import { checkpointOf, expand } from "./checkpoint.js";
import { find } from "./effects.js";
import { planReminders } from "./plan.js";

/** @typedef {{ summary: Summary, row: Promise<string | undefined>, byPerson: boolean }} Chosen */

/** @param {number} pid */
function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/**
 * A hook that throws would fail the request.
 * @template Input
 * @param {(input: Input) => Promise<unknown>} hook
 */
const harmless = (hook) => (/** @type {Input} */ input) =>
  hook(input).catch((error) => console.error("rewarm:", error));

/** @param {Server} ctx */
async function setup(ctx) {
  /** @type {Map<string, Terminal>} The terminal UI that last had each session open. */
  const terminals = new Map();
  /** @type {Map<string, { isScripted: boolean }>} Sessions whose turn is reported at each step. */
  const watched = new Map();
  /** @type {Map<string, Chosen>} Compactions that rewarm has queued. */
  const chosen = new Map();
  const plan = planReminders(ctx);

  /**
   * @param {string} sessionID
   * @param {Event} event
   */
  async function report(sessionID, event, isScripted = watched.get(sessionID)?.isScripted ?? false) {
    const [{ model }, catalogue] = await Promise.all([ctx.session.get({ sessionID }), ctx.model.list()]);
    // A session names a model only once one has been picked.
    const listed = listing(catalogue.data, model ?? (await ctx.model.default()).data);
    const terminal = [terminals.get(sessionID)].find((it) => it && isAlive(it.pid));
    const about = { session: sessionID, cwd: ctx.location.directory, model: model?.id, listed };
    const can = { unattended: isScripted && !terminal, menu: false };
    // The server outlives the terminal that started it, and has that one's environment.
    return tell("opencode", { ...event, ...about, ...can }, terminal && { ...process.env, REWARM: terminal.switch });
  }

  /**
   * OpenCode runs it before the next request, ahead of any prompt that waits.
   * @param {string} sessionID
   * @param {Summary | null | undefined} summary
   */
  async function compact(sessionID, summary, byPerson = false) {
    if (!summary) return;
    const queued = ctx.session.compact({ sessionID });
    chosen.set(sessionID, { summary, row: queued.then(({ id }) => id).catch(() => undefined), byPerson });
    await queued;
  }

  /**
   * @param {string} sessionID
   * @param {Chosen | undefined} own
   */
  async function summaryFor(sessionID, own) {
    // The hook is not told why it runs. With no such row, OpenCode is preparing a summary in the background.
    const rows = await ctx.session.context({ sessionID }).catch(() => []);
    const running = rows.findLast(({ type, status }) => type === "compaction" && status === "running");
    if (!running || running.id === (await own?.row)) return own?.summary;
    const event = /** @type {const} */ ({ event: "compacting", automatic: running.reason === "auto", words: "" });
    return find(await report(sessionID, event), "summarise")?.summary;
  }

  await ctx.rpc.register(CHANNEL, {
    attend: async ({ sessionID, terminal }) => terminals.set(sessionID, terminal) && null,
    compact: ({ sessionID, summary }) => compact(sessionID, summary, true).then(() => null),
  });

  await ctx.session.hook(
    "prompt",
    harmless(async ({ sessionID, prompt: { text } }) => {
      await plan.restore(sessionID);
      const { parentID, time } = await ctx.session.get({ sessionID });
      if (parentID || (time.busy ?? 0) > (time.idle ?? 0)) return;
      // No client says who it is. But one with a screen marks replies as viewed, and `opencode run` adds quotes.
      const isScripted = !time.viewed || /^".*"$/s.test(text);
      const effects = await report(sessionID, { event: "prompt", text }, isScripted);
      if (find(effects, "watch")) watched.set(sessionID, { isScripted });
      else watched.delete(sessionID);
      await compact(sessionID, find(effects, "compact")?.summary);
    }),
  );

  await ctx.tool.hook(
    "execute.after",
    harmless(async ({ sessionID }) => {
      if (!watched.has(sessionID)) return;
      const effects = await report(sessionID, { event: "step" });
      // A binary that hangs would hold up every step.
      if (!effects) watched.delete(sessionID);
      await compact(sessionID, find(effects, "compact")?.summary);
    }),
  );

  await ctx.session.hook(
    "compaction",
    harmless(async (compaction) => {
      const { sessionID, messages } = compaction;
      const own = chosen.get(sessionID);
      chosen.delete(sessionID);
      expand(messages);
      const summary = await summaryFor(sessionID, own);
      if (!summary) return;
      compaction.result = checkpointOf(summary, messages);
      plan.keep(sessionID, messages);
      // No request follows one that a person asked for, and their terminal reports its end.
      if (own?.byPerson) return;
      await plan.restore(sessionID);
      await report(sessionID, { event: "compacted", supplied: true });
    }),
  );

  for (const request of /** @type {const} */ (["context", "generate"])) {
    await ctx.session.hook(request, async ({ messages }) => expand(messages));
  }
}

export default { id: "rewarm", setup };
