// The part of Claude Code's interface for mods that register.js uses.

declare module "claude-code" {
  export interface PromptSubmitInput {
    text: string;
    origin: { kind: string };
    /** Set for a prompt that joins a running turn. */
    turnId?: string;
    command?: { name: string; args: string };
    attachments?: readonly unknown[];
  }

  export interface EngineInterface {
    clock: { after(milliseconds: number, run: () => unknown): void };
    command: { run(command: { command: string; args?: string }): Promise<unknown> };
    env: { set(name: string, value: string): Promise<void> };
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
      append(row: { message: { type: "user"; content: { type: "text"; text: string }[] } }): Promise<{ deny?: string }>;
    };
    tool: { list(): Promise<{ name: string }[]> };
    ui: { ask(question: string, options: { header: string; options: string[] }): Promise<string>; log(text: string): void };
  }

  type Hook<Input, Result> = (
    $: EngineInterface,
    input: Input,
    next: (input: Input) => Promise<Result>,
  ) => Promise<Result>;

  interface Hooks {
    "session.start": Hook<{ cwd: string }, { cwd: string }>;
    "prompt.submit": Hook<PromptSubmitInput, { drop?: string }>;
    "command.run": Hook<{ command: string; args: string }, { text?: string; isTextDisplayOnly?: boolean }>;
  }

  export type Register = (on: <Name extends keyof Hooks>(name: Name, hook: Hooks[Name]) => void) => void;
}
