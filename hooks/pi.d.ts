// The part of Pi's interface for extensions that the files in pi/ use.

import type { Doers } from "./claude-code/hooks/effects.js";
import type { Effect, Summary } from "./protocol";

/** Carries out effects. `doers` are for those that go differently at this event. */
export type Run = (ctx: Context, effects: Effect[] | undefined, doers?: Doers) => Promise<void>;

export interface Image {
  type: "image";
}

export interface Input {
  text: string;
  images?: Image[];
  source: "interactive" | "rpc" | "extension";
}

export type InputResult = { action: "continue" | "handled" } | { action: "transform"; text: string; images: Image[] };

export interface Message {
  role: string;
  content: { type: string }[];
  timestamp: number;
}

export interface Entry {
  type: string;
  details?: { rewarm?: Pick<Summary, "parts" | "notice"> };
}

export interface Context {
  hasUI: boolean;
  mode: "tui" | "rpc" | "json" | "print";
  cwd: string;
  model?: { id: string; provider: string; api: string; contextWindow?: number };
  sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getLeafId(): string | null;
    getBranch(): Entry[];
  };
  ui: {
    select(title: string, options: string[], settings: { signal: AbortSignal }): Promise<string | undefined>;
    onTerminalInput(listen: (key: string) => { consume: boolean } | undefined): () => void;
    notify(text: string, kind: "info" | "warning"): void;
    setStatus(key: string, text: string | undefined): void;
    setWidget(key: string, lines: string[] | undefined): void;
    getEditorText(): string;
    setEditorText(text: string): void;
  };
  isIdle(): boolean;
  compact(callbacks: { onComplete(result: unknown): void; onError(error: Error): void }): void;
}

export interface CommandContext extends Context {
  newSession(options: { withSession(next: Context & Sender<Promise<void>>): Promise<void> }): Promise<{
    cancelled: boolean;
  }>;
}

interface Sender<Result> {
  sendMessage(
    message: { customType: string; content: string; display: boolean },
    options?: { triggerTurn: boolean },
  ): Result;
  sendUserMessage(
    content: string | ({ type: "text"; text: string } | Image)[],
    options: { expandPromptTemplates: boolean },
  ): Result;
}

type Handler<Event, Result = void> = (event: Event, ctx: Context) => Promise<Result>;
type Reason = { reason: "startup" | "quit" | "reload" | "new" | "resume" | "fork" };

interface Handlers {
  input: Handler<Input, InputResult>;
  session_start: Handler<Reason>;
  session_shutdown: Handler<Reason>;
  agent_start: Handler<unknown>;
  agent_settled: Handler<unknown>;
  model_select: Handler<unknown>;
  session_tree: Handler<unknown>;
  context_with_system: Handler<{ messages: Message[] }, { messages: Message[] | undefined }>;
  session_before_compact: Handler<
    { reason: "manual" | "threshold" | "overflow"; customInstructions?: string; preparation: { tokensBefore: number } },
    | { compaction: { summary: string; firstKeptEntryId: string | null; tokensBefore: number } }
    | { cancel: true }
    | undefined
  >;
  session_compact: Handler<{ compactionEntry: Entry }>;
  turn_start: Handler<unknown>;
  turn_end: Handler<
    { outcome: "completed" | "aborted" | "error"; toolResults: unknown[]; entries: object[] },
    { entries: object[] } | undefined
  >;
}

export interface Pi extends Sender<void> {
  on<Name extends keyof Handlers>(name: Name, handler: Handlers[Name]): void;
  getCommands(): { name: string }[];
  registerCommand(
    name: string,
    command: { description: string; handler(words: string, ctx: CommandContext): Promise<void> },
  ): void;
}
