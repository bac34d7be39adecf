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
menu?: boolean, };

export type Event = { "event": "prompt", text: string, } | { "event": "first-prompt" } | { "event": "unattended-prompt", text: string, } | { "event": "chose", choice: string, } | { "event": "command", command: Command, text: string, } | { "event": "stop", } | { "event": "started" } | { "event": "cleared" } | { "event": "resumed" } | { "event": "compacting" } | { "event": "compacted" } | { "event": "end" } | { "event": "worker-step" };

export type Command = "advise" | "handoff" | "pickup";

export type Effect = { "do": "block", text: string, } | { "do": "ask", title: string, options: Array<MenuOption>, dismissed: Array<Effect>, } | { "do": "notify", text: string, } | { "do": "answer", text: string, } | { "do": "supply", text: string, } | { "do": "compact", summary: string | null, } | { "do": "summarise", text: string, } | { "do": "new-session", context: string | null, notice: string | null, };

export type MenuOption = { choice: string, label: string,
/**
 * What to do if reporting this choice gets no answer.
 */
unanswered: Array<Effect>, };
