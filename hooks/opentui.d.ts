// The parts of its own UI libraries that OpenCode lends to plugins.

declare module "@opentui/solid" {
  export function createElement(tag: "text"): object;
  export function setProp(element: object, name: string, value: unknown): void;
  export function insert(element: object, content: () => string): void;
}

declare module "solid-js" {
  export function createSignal<Value>(value: Value): [() => Value, (value: Value) => void];
}
