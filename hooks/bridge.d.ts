/** What a plugin reports to `rewarm hook`. crates/cli/hook/bridge.rs says what each event means. */
export interface BridgeCall {
  event:
    | "prompt"
    | "first-prompt"
    | "chose"
    | "command"
    | "stop"
    | "cleared"
    | "resumed"
    | "compacting"
    | "compacted"
    | "end"
    | "worker-step";
  session: string;
  cwd: string;
  transcript?: string;
  leaf?: string;
  model?: string;
  text?: string;
  command?: string;
  choice?: Choice;
}

export interface BridgeReply {
  menu?: Menu;
  /** For the person only. */
  notice?: string;
  /** For the model. */
  context?: string;
  /** To replace the history with, in place of a summary call. */
  summary?: string;
}

export interface Menu {
  title: string;
  options: { choice: Choice; label: string }[];
}

export type Choice = "continue" | "handoff" | "compact" | "fresh" | "compact-with-brief";
