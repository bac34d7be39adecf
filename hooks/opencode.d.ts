// What opencode/flow.js needs from a version of OpenCode, and the parts of each version's interface that supply it.

export interface Host {
  renderer: Renderer;
  /** The session on screen. It is empty on the home screen, where the first prompt makes one. */
  session(): string;
  folder(session: string): string;
  /** The model that is picked for the next prompt, where plugins are told. */
  model(): string | undefined;
  isSubagent(session: string): boolean;
  isIdle(session: string): boolean;
  /** Whether the person has a command of this name. */
  isTaken(name: string): boolean;
  /** Whether the UI itself runs this command, with the words after it. */
  runsInUi(name: string): boolean;

  dispatch(command: string): void;
  toast(message: string): void;
  alert(message: string): void;
  ask(title: string, options: { choice: string; key: string; label: string }[]): Promise<string | undefined>;

  createSession(): Promise<string>;
  open(session: string): void;
  /** Puts text before the model. In an idle session that makes no request. */
  supply(session: string, text: string): Promise<unknown>;
  /** Settles when the compaction has ended, and rejects if it failed. */
  compact(session: string): Promise<void>;

  /** `handle` says whether it has taken the key. */
  onSubmit(handle: () => boolean): void;
  addCommands(list: () => Command[]): void;
  onEvent(handle: (event: "stop" | "compacting" | "compacted", session: string) => void): void;
}

interface Command {
  id: string;
  name: string;
  title: string;
  takesWords: boolean;
  run(words?: string): Promise<void>;
}

interface Renderer {
  currentFocusedEditor?: { plainText: string; traits?: { role?: string; status?: string; capture?: string[] } } | null;
}

interface Select<Value> {
  title: string;
  options: { title: string; value: Value }[];
}

type Toast = { message: string; duration: number };
type Alert = { title: string; message: string };
type Location = { directory: string };
type Model = { providerID: string; modelID: string; variant?: string };
type Request<Result = unknown> = (fields: object, options?: object) => Promise<Result>;

/** Version 2's terminal UI. */
export interface V2 {
  renderer: Renderer;
  location?: Location;
  client: {
    session: { create: Request<{ id: string }>; synthetic: Request; compact: Request };
    experimental: { session: { wait: Request } };
  };
  data: {
    on(type: string, listen: (event: { data: { sessionID: string } }) => void): () => void;
    session: {
      get(id: string): { location: Location; parentID?: string } | undefined;
      status(id: string): "idle" | "running";
    };
    location: { default(): Location; command: { list(location: Location): { name: string }[] | undefined } };
  };
  keymap: {
    layer(make: () => { mode?: string; priority?: number; commands: object[] }): void;
    dispatch(command: string): void;
    commands(): { slash?: { name: string; aliases?: string[]; arguments?: true } }[];
  };
  ui: {
    router: { current(): { sessionID?: string }; navigate(route: { type: "session"; sessionID: string }): void };
    model: { current(): Model | undefined };
    toast: { show(toast: Toast): void };
    dialog: {
      alert(alert: Alert): Promise<void>;
      select<Value>(select: Select<Value>): Promise<Value | undefined>;
      set(options: { size: "large" }): void;
      clear(): void;
    };
  };
}

/** Version 2's server. */
export interface Server {
  location: Location;
  session: {
    hook(
      name: "compaction",
      run: (compaction: { sessionID: string; result?: { summary: string } }) => Promise<void>,
    ): Promise<unknown>;
  };
}

/** Version 1's terminal UI. */
export interface V1 {
  renderer: Renderer;
  lifecycle: { onDispose(run: () => void): void };
  client: {
    session: { create: Request<{ data: { id: string } }>; prompt: Request; summarize: Request };
    command: { list(): Promise<{ data?: { name: string; template: string }[] }> };
  };
  event: {
    on(
      type: string,
      listen: (event: { properties: { sessionID: string; part?: { type: string; sessionID: string } } }) => void,
    ): void;
  };
  keymap: {
    registerLayer(layer: { priority?: number; commands?: object[]; bindings?: object[] }): () => void;
    dispatchCommand(command: string): void;
  };
  route: {
    current: { name: string; params?: { sessionID?: string } };
    navigate(name: "session", params: { sessionID: string }): void;
  };
  state: {
    path: Location;
    session: {
      get(id: string): (Location & { parentID?: string }) | undefined;
      status(id: string): { type: string } | undefined;
      messages(id: string): { model?: Model; error?: unknown }[];
    };
  };
  ui: {
    toast(toast: Toast): void;
    DialogAlert(alert: Alert): unknown;
    DialogSelect<Value>(select: Select<Value> & { onSelect(option: { value: Value }): void }): unknown;
    dialog: { replace(render: () => unknown, onClose?: () => void): void; setSize(size: "large"): void; clear(): void };
  };
}
