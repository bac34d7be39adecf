// Installed by rewarm. OpenCode 2's plugin interface, in the terms of flow.js.

/** @import { Host, V2 } from "../opencode" */

import { CHANNEL, listing } from "./channel.js";
import { createFooter } from "./footer.js";

/**
 * @param {V2} ctx
 * @returns {Host}
 */
export function hostOfV2(ctx) {
  const { client, data, keymap, ui } = ctx;
  /** @type {((key: string) => boolean) | undefined} */
  let onDigit;

  const session = () => ui.router.current().sessionID ?? "";
  const location = (id = session()) => data.session.get(id)?.location ?? ctx.location ?? data.location.default();
  const model = () => {
    const { providerID, modelID: id, variant } = ui.model.current() ?? {};
    return id ? { providerID, id, variant } : undefined;
  };

  /**
   * @param {"attend" | "compact"} method
   * @param {{ sessionID: string, [field: string]: unknown }} input
   */
  const callServer = (method, input) =>
    client.rpc(CHANNEL)[method](input, { location: { directory: location(input.sessionID).directory } });

  const footer = createFooter(ctx.renderer, () => ctx.theme.text.muted);
  ui.slot({ append: "prompt.footer.status", render: footer.render });

  keymap.layer(() => ({
    mode: "global",
    priority: 100,
    commands: [..."12345"].map((key) => ({ bind: key, run: () => (onDigit?.(key) ? undefined : false) })),
  }));

  return {
    renderer: ctx.renderer,
    takesSummary: true,
    session,
    folder: (id) => location(id).directory,
    model: () => model()?.id,
    listed: (id) => listing(data.location.model.list(location(id)), model()),
    isSubagent: (id) => Boolean(data.session.get(id)?.parentID),
    isIdle: (id) => data.session.status(id) === "idle",
    isTaken: (name) => (data.location.command.list(location()) ?? []).some((command) => command.name === name),
    runsInUi: (name) =>
      keymap.commands().some(({ slash }) => slash?.arguments && (slash.name === name || slash.aliases?.includes(name))),

    dispatch: (command) => keymap.dispatch(command),
    toast: (message) => ui.toast.show({ message, duration: 10_000 }),
    setFooter: footer.show,
    alert(message) {
      void ui.dialog.alert({ title: "rewarm", message });
      ui.dialog.set({ size: "large" });
    },
    async ask(title, options) {
      /** @type {string | undefined} */
      let typed;
      onDigit = (key) => {
        typed = options.find((option) => option.key === key)?.value;
        if (typed) ui.dialog.clear();
        return Boolean(typed);
      };
      const picked = ui.dialog.select({ title, options });
      ui.dialog.set({ size: "large" });
      return (await picked.finally(() => (onDigit = undefined))) ?? typed;
    },

    createSession: async () => (await client.session.create({ location: location(), model: model() })).id,
    open: (sessionID) => ui.router.navigate({ type: "session", sessionID }),
    supply: (sessionID, text) => client.session.synthetic({ sessionID, text, resume: false }),
    attend(sessionID) {
      const terminal = { pid: process.pid, switch: process.env.REWARM ?? "" };
      callServer("attend", { sessionID, terminal }).catch(() => {});
    },
    async compact(sessionID, summary) {
      let failed = false;
      const stopListening = data.on("session.compaction.failed", (event) => {
        failed ||= event.data.sessionID === sessionID;
      });
      try {
        // A server half that is not there refuses this, where a plain compaction would pay for the model's summary.
        if (summary)
          await callServer("compact", { sessionID, summary }).catch(({ message }) =>
            Promise.reject(new Error(message)),
          );
        else await client.session.compact({ sessionID });
        await client.experimental.session.wait({ sessionID });
      } finally {
        stopListening();
      }
      if (failed) throw new Error("the compaction failed");
    },

    onSubmit(handle) {
      const run = () => (handle() ? undefined : false);
      keymap.layer(() => ({ priority: 100, commands: [{ id: "input.submit", run }] }));
    },
    addCommands(list) {
      keymap.layer(() => ({
        mode: "global",
        commands: list().map(({ id, name, title, takesWords, run }) => ({
          id,
          title,
          group: "rewarm",
          palette: true,
          slash: takesWords ? { name, arguments: true } : { name },
          run,
        })),
      }));
    },
    onEvent(handle) {
      data.on("session.execution.succeeded", (event) => handle({ event: "stop" }, event.data.sessionID));
      data.on("session.compaction.ended", ({ data }) =>
        handle({ event: "compacted", supplied: !data.tokens }, data.sessionID),
      );
    },
  };
}
