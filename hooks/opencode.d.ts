// What opencode/flow.js needs from a version of OpenCode, and the parts of each version's interface that supply it.

import type { About, Event, Summary } from "./protocol";

export interface Host {
  renderer: Renderer;
  takesSummary: boolean;
  /** The session on screen. It is empty on the home screen, where the first prompt makes one. */
  session(): string;
  folder(session: string): string;
  /** The model that is picked for the next prompt, where plugins are told. */
  model(): string | undefined;
  listed(session: string): About["listed"];
  isSubagent(session: string): boolean;
  isIdle(session: string): boolean;
  /** Whether the person has a command of this name. */
  isTaken(name: string): boolean;
  /** Whether the UI itself runs this command, with the words after it. */
  runsInUi(name: string): boolean;

  dispatch(command: string): void;
  toast(message: string): void;
  setFooter(text: string): void;
  alert(message: string): void;
  ask(title: string, options: (Row<string> & { key: string })[]): Promise<string | undefined>;

  createSession(): Promise<string>;
  open(session: string): void;
  /** Puts text before the model. In an idle session that makes no request. */
  supply(session: string, text: string): Promise<unknown>;
  /** Tells the server half that a person has this session open. */
  attend(session: string): void;
  /** Settles when the compaction has ended, and rejects if it failed. */
  compact(session: string, summary: Summary | null): Promise<void>;

  /** `handle` says whether it has taken the key. */
  onSubmit(handle: () => boolean): void;
  addCommands(list: () => Command[]): void;
  onEvent(handle: (event: Event, session: string) => void): void;
}

interface Command {
  id: string;
  name: string;
  title: string;
  takesWords: boolean;
  run(words?: string): Promise<void>;
}

interface Renderer {
  width: number;
  currentFocusedEditor?: { plainText: string; traits?: { role?: string; status?: string; capture?: string[] } } | null;
}

interface Select<Value> {
  title: string;
  options: Row<Value>[];
}

type Row<Value> = { title: string; details: string[]; value: Value };
type Toast = { message: string; duration: number };
type Alert = { title: string; message: string };
type Location = { directory: string };
type Model = { providerID: string; modelID: string; variant?: string };
export type Listed = { providerID: string; id: string; limit: { context: number; input?: number; output?: number } };
type Request<Result = unknown> = (fields: object, options?: object) => Promise<Result>;

/** Version 2's terminal UI. */
export interface V2 {
  renderer: Renderer;
  location?: Location;
  theme: { text: { muted: unknown } };
  client: {
    rpc(channel: object): Record<"attend" | "compact", Request>;
    session: { create: Request<{ id: string }>; synthetic: Request; compact: Request };
    experimental: { session: { wait: Request } };
  };
  data: {
    on(type: string, listen: (event: { data: { sessionID: string; tokens?: object } }) => void): () => void;
    session: {
      get(id: string): { location: Location; parentID?: string } | undefined;
      status(id: string): "idle" | "running";
    };
    location: {
      default(): Location;
      command: { list(location: Location): { name: string }[] | undefined };
      model: { list(location: Location): Listed[] | undefined };
    };
  };
  keymap: {
    layer(make: () => { mode?: string; priority?: number; commands: object[] }): void;
    dispatch(command: string): void;
    commands(): { slash?: { name: string; aliases?: string[]; arguments?: true } }[];
  };
  ui: {
    router: { current(): { sessionID?: string }; navigate(route: { type: "session"; sessionID: string }): void };
    model: { current(): Model | undefined };
    slot(claim: { append: string; render(): unknown }): void;
    toast: { show(toast: Toast): void };
    dialog: {
      alert(alert: Alert): Promise<void>;
      select<Value>(select: Select<Value>): Promise<Value | undefined>;
      set(options: { size: "large" }): void;
      clear(): void;
    };
  };
}

/** A terminal UI, as its server knows it. `switch` is its value of `REWARM`. */
export type Terminal = { pid: number; switch: string };

export interface Part {
  type: string;
  text?: string;
  filename?: string;
  media?: { mediaType: string };
  providerExecuted?: boolean;
  providerMetadata?: object;
}

/** A message of a request. It has the id and the metadata of the row that it was made from. */
export interface Message {
  id?: string;
  role: string;
  content: Part[];
  metadata?: Partial<Checkpoint["metadata"]>;
}

export interface Checkpoint {
  summary: string;
  metadata: { keepID: null; recent: string; rewarm: { keptFrom: string | null; messages: Message[] } };
}

type InSession<Fields = unknown> = { sessionID: string } & Fields;

interface Hooks {
  prompt: InSession<{ prompt: { text: string } }>;
  compaction: InSession<{ messages: Message[]; result?: Checkpoint }>;
  context: InSession<{ messages: Message[] }>;
  generate: InSession<{ messages: Message[] }>;
}

/** Version 2's server. */
export interface Server {
  location: Location;
  model: { list(): Promise<{ data: Listed[] }>; default(): Promise<{ data?: Listed }> };
  rpc: {
    register(
      channel: object,
      methods: {
        attend(input: InSession<{ terminal: Terminal }>): Promise<null>;
        compact(input: InSession<{ summary: Summary }>): Promise<null>;
      },
    ): Promise<unknown>;
  };
  session: {
    hook<Name extends keyof Hooks>(name: Name, run: (event: Hooks[Name]) => Promise<unknown>): Promise<unknown>;
    get: Request<{
      parentID?: string;
      agent?: string;
      model?: { providerID: string; id: string };
      time: { busy?: number; idle?: number; viewed?: number };
    }>;
    context: Request<{ id: string; type: string; status?: string; reason?: string }[]>;
    compact: Request<{ id: string }>;
    synthetic: Request;
  };
  tool: { hook(name: "execute.after", run: (call: InSession) => Promise<unknown>): Promise<unknown> };
}

/** Version 1's terminal UI. */
export interface V1 {
  renderer: Renderer;
  theme: { current: { textMuted: unknown } };
  slots: { register(plugin: { slots: Record<string, () => unknown> }): void };
  lifecycle: { onDispose(run: () => void): void };
  client: {
    session: { create: Request<{ data: { id: string } }>; prompt: Request; summarize: Request };
    command: { list(): Promise<{ data?: { name: string; template: string }[] }> };
  };
  event: {
    on(
      type: string,
      listen: (event: {
        properties: { sessionID: string; part?: InSession<{ type: string; auto?: boolean }> };
      }) => void,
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
    provider: { id: string; models: Record<string, Listed> }[];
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
