// Installed by rewarm. A line of text for a slot of OpenCode's screen, in either version.

import { createElement, insert, setProp } from "@opentui/solid";
import { createSignal } from "solid-js";

/** @param {() => unknown} colour */
export function createFooter(colour) {
  const [text, show] = createSignal("");
  function render() {
    const line = createElement("text");
    for (const [name, value] of Object.entries({ fg: colour(), wrapMode: "none", flexShrink: 1, minWidth: 0 })) setProp(line, name, value);
    insert(line, text);
    return line;
  }
  return { render, show };
}
