// Generated from crates/cli/flow/protocol.rs and crates/cli/adapters/plugin.rs.

export type About = { session: string, cwd: string,
/**
 * Left out where the harness has one log for all sessions.
 */
transcript?: string,
/**
 * The row that the live branch ends at.
 */
leaf?: string, model?: string, window?: number,
/**
 * The harness's process id.
 */
terminal?: string,
/**
 * Nobody is at the keyboard.
 */
unattended?: boolean,
/**
 * False where the plugin cannot show a menu at present.
 */
menu?: boolean,
/**
 * False in a version of the harness that takes no summary from a plugin.
 */
takes_summary?: boolean, listed?: Listed, limits?: readonly { kind: string, percentUsed: number, resetsAt?: string }[], };

export type Listed = { provider: string, id: string, limit: { context?: number, input?: number, output?: number }, };

export type Event = { "event": "prompt", text: string, } | { "event": "first-prompt" } | { "event": "unattended-prompt", text: string, } | { "event": "chose", choice: string, } | { "event": "command", command: Command, text: string, } | { "event": "stop", } | { "event": "started" } | { "event": "cleared" } | { "event": "resumed" } | { "event": "compacting", automatic: boolean,
/**
 * What was typed after its command.
 */
words: string, } | { "event": "compacted",
/**
 * Its summary was rewarm's.
 */
supplied: boolean, } | { "event": "end" } | { "event": "step" } | { "event": "status" };

export type Command = "advise" | "handoff" | "pickup" | "compact";

export type Effect = { "do": "block", text: string, } | { "do": "ask", title: string, options: Array<MenuOption>, dismissed: Array<Effect>, } | { "do": "notify", text: string, } | { "do": "answer", text: string, } | { "do": "supply", text: string, } | { "do": "compact", summary: Summary | null, } | { "do": "summarise", summary: Summary, } | { "do": "watch" } | { "do": "status", text: string, } | { "do": "new-session", context: string | null, notice: string | null, };

export type MenuOption = { choice: string, label: string,
/**
 * What to do if reporting this choice gets no answer.
 */
unanswered: Array<Effect>, };

export type Summary = { text: string,
/**
 * The same text, for a harness that takes messages with roles.
 */
parts: Array<Part>,
/**
 * The first of the rows that stay as they are, after the summary.
 */
kept_from: string | null,
/**
 * What the harness told the model that still holds, for a harness that does not put it back itself.
 */
reminders: Array<string>,
/**
 * The one line to show once it is done.
 */
notice: string, };

export type Part = { author: PartAuthor, text: string, };

export type PartAuthor = "rewarm" | "person" | "record";
