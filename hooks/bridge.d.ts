/** What `rewarm hook` answers to a plugin. crates/cli/hook/bridge.rs has the events. */
export interface BridgeReply {
  menu?: { title: string; options: { choice: Choice; label: string }[] };
  /** For the person only. */
  notice?: string;
  /** For the model. */
  context?: string;
  compact?: boolean;
}

export type Choice = "continue" | "handoff" | "compact" | "fresh" | "compact-with-brief";
