// The part of Claude Code's interface for mods that rewarm's mod uses.

/** What JSX compiles to. */
declare function h(element: unknown, props: object): object;

declare module "claude-code" {
  export interface PromptSubmitInput {
    text: string;
    origin: { kind: string };
    /** Set for a prompt that joins a running turn. */
    turnId?: string;
    command?: { name: string; args: string };
    attachments?: readonly unknown[];
    /** What the model reads beside the prompt. */
    context?: readonly string[];
  }

  export interface PromptMentionInput {
    mention: string;
    path: string;
    offset?: number;
    limit?: number;
    agentId?: string;
  }

  /** One row of the log. Thinking is an assistant's row with no text and no calls. */
  export interface SessionMessage {
    role: "user" | "assistant";
    text: string;
    toolUses: { tool_use_id: string; tool: string; result?: { matches?: string[] } }[];
    toolResults?: { tool_use_id: string }[];
    /** The row's id. A message that is handed back with one stays whole, with the hidden rows after it. */
    handle?: string;
  }

  export interface SessionCompactInput {
    trigger: "manual" | "auto" | "plugin" | "precompute";
    messages: readonly SessionMessage[];
    instructions?: string;
    agentId?: string;
  }

  export interface Timer {
    cancel(): void;
  }

  type State = PluginState["rewarm"];
  type StateRef<Key> = { plugin: "rewarm"; key: Key };

  export interface EngineInterface {
    clock: { after(milliseconds: number, run: () => unknown): Timer };
    command: { run(command: { command: string; args?: string }): Promise<unknown> };
    config: { list(): Promise<{ key: string; value: unknown }[]> };
    env: {
      get(name: string): Promise<string | undefined>;
      set(name: string, value: string | undefined): Promise<{ deny?: string }>;
    };
    fs: { read(path: string): Promise<string> };
    plugin: { root: string };
    process: {
      hookEnv(): Promise<Record<string, string>>;
      run(
        words: string[],
        options: { stdin: string; env: Record<string, string>; timeoutMs: number },
      ): Promise<{ stdout: string }>;
    };
    prompt: {
      fill(draft: { text: string; mode?: "append" }): Promise<unknown>;
      submit(prompt: { text: string; asUser: boolean }): Promise<{ drop?: string }>;
    };
    session: {
      id(): Promise<string>;
      cwd(): Promise<string>;
      info(): Promise<{ transcriptPath?: string }>;
      model(): Promise<string>;
      usage(): Promise<{
        context: { window: number };
        rateLimits: { kind: string; percentUsed: number; resetsAt?: string }[];
      }>;
      surfaces(): Promise<string[]>;
      messages(range: { last: number }): Promise<{ uuid: string }[]>;
      append(row: { message: { type: "user"; content: { type: "text"; text: string }[] } }): Promise<{ deny?: string }>;
      /** Has a headless run wait for this before it exits. */
      waitUntil(work: Promise<unknown>): void;
    };
    settings: { read(): Promise<{ statusLine?: { command?: string } }> };
    state: {
      get<Key extends keyof State>(ref: StateRef<Key>): Promise<{ value?: State[Key] }>;
      set<Key extends keyof State>(ref: StateRef<Key>, value: State[Key], options?: { lasts: "transcript" }): Promise<unknown>;
    };
    tool: { list(): Promise<{ name: string }[]> };
    turn: { abort(turn: { turnId: string }): Promise<void> };
    ui: {
      ask(question: string, options: { header: string; options: string[] }): Promise<string>;
      log(text: string): void;
      resolve(drawing: object): { Box: unknown };
    };
  }

  type Hook<Input, Result = object> = (
    $: EngineInterface,
    input: Input,
    next: (input: Input) => Promise<Result>,
  ) => Promise<Result>;

  type Step = { turnId: string; index: number; agentId?: string };

  export interface Hooks {
    "classic.PostToolBatch": Hook<{ agent_id?: string }>;
    "command.run": Hook<{ command: string; args: string }, { text?: string; isTextDisplayOnly?: boolean }>;
    "prompt.attachment": Hook<{ type: string; text: string; agentId?: string }, { text: string | null }>;
    "prompt.mention": Hook<PromptMentionInput, { type?: string | null }>;
    "prompt.submit": Hook<PromptSubmitInput, { drop?: string }>;
    "session.append": Hook<{ agentId?: string }>;
    "session.compact": Hook<SessionCompactInput, { messages: SessionMessage[] } | { skip: string }>;
    /** Both fields are there for a rewind. */
    "session.load": Hook<{ id?: string; messages?: unknown[] }, { skip?: string }>;
    "session.start": Hook<object>;
    "session.state": Hook<{ status: "busy" | "waiting" | "idle" }>;
    "turn.complete": Hook<{ agentId?: string }>;
    "turn.step": (
      $: EngineInterface,
      step: Step,
      next: (step: Step) => AsyncGenerator<unknown, object>,
    ) => AsyncGenerator<unknown, object>;
    /** A message has a `text`, and the hint line may have a `tail`. */
    "ui.render": Hook<{ props: { text: string; tail?: string } }>;
  }

  export type Register = (
    on: <Name extends keyof Hooks>(
      name: Name,
      ...hook: [Hooks[Name]] | [matcher: object, hook: Hooks[Name]]
    ) => { catch(fallback: Hooks[Name]): void },
  ) => void;
}
