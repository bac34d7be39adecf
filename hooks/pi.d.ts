// The part of Pi's interface for extensions that pi/index.js uses.

export interface Image {
  type: "image";
}

export interface Input {
  text: string;
  images?: Image[];
  source: "interactive" | "rpc" | "extension";
}

export type InputResult = { action: "continue" | "handled" } | { action: "transform"; text: string; images: Image[] };

export interface Context {
  mode: "tui" | "rpc" | "json" | "print";
  cwd: string;
  model?: { id: string; contextWindow?: number };
  sessionManager: { getSessionId(): string; getSessionFile(): string | undefined; getLeafId(): string | null };
  ui: {
    select(title: string, options: string[], settings: { signal: AbortSignal }): Promise<string | undefined>;
    onTerminalInput(listen: (key: string) => { consume: boolean } | undefined): () => void;
    notify(text: string, kind: "info" | "warning"): void;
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

interface Cut {
  firstKeptEntryId: string;
  tokensBefore: number;
}

type Handler<Event, Result = void> = (event: Event, ctx: Context) => Promise<Result>;
type Reason = { reason: "startup" | "quit" | "reload" | "new" | "resume" | "fork" };

interface Handlers {
  input: Handler<Input, InputResult>;
  session_start: Handler<Reason>;
  session_shutdown: Handler<Reason>;
  agent_start: Handler<unknown>;
  agent_settled: Handler<unknown>;
  session_before_compact: Handler<{ preparation: Cut }, { compaction: Cut & { summary: string } } | undefined>;
  session_compact: Handler<unknown>;
  turn_end: Handler<
    { messageEntryId: string; toolResults: unknown[]; entries: object[] },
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
