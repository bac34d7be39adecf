// Installed by rewarm. A line of text for a slot of OpenCode's screen, in either version.

import { createElement, insert, setProp } from "@opentui/solid";
import { createSignal } from "solid-js";

const JOINT = " · ";
/** More would squeeze OpenCode's own words out of their line. */
const SHARE_OF_WIDTH = 0.25;

/**
 * @param {{ width: number }} screen
 * @param {() => unknown} colour
 */
export function createFooter(screen, colour) {
  const [text, setText] = createSignal("");

  /** @param {string} status */
  function show(status) {
    // OpenCode shows the size itself, which leaves the countdown first.
    const parts = status.split(JOINT).slice(1);
    while (parts.length > 1 && parts.join(JOINT).length > screen.width * SHARE_OF_WIDTH) parts.pop();
    setText(parts.join(JOINT));
  }

  function render() {
    const line = createElement("text");
    for (const [name, value] of Object.entries({ fg: colour(), wrapMode: "none", flexShrink: 0 }))
      setProp(line, name, value);
    insert(line, text);
    return line;
  }

  return { render, show };
}
