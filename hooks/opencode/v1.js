// Installed by rewarm. OpenCode 1's plugin interface, in the terms of flow.js.

/** @import { Host, V1 } from "../opencode" */

import { listing } from "./channel.js";
import { createFooter } from "./footer.js";

/**
 * The UI switches to the agent and model of a session's first message, unless that agent is not one to pick.
 * Supplied text goes under this one, so the person's own choice stands.
 */
const HIDDEN_AGENT = "summary";
const OR_THROW = { throwOnError: true };

/**
 * @param {V1} api
 * @returns {Host}
 */
export function hostOfV1(api) {
  const { keymap, state, ui } = api;
  /** @type {Set<string>} */
  const taken = new Set();
  const session = () => (api.route.current.name === "session" && api.route.current.params?.sessionID) || "";
  const lastModel = (/** @type {string} */ id) => state.session.messages(id).findLast(({ model }) => model)?.model;

  const footer = createFooter(api.renderer, () => api.theme.current.textMuted);
  api.slots.register({ slots: { session_prompt_right: footer.render } });

  return {
    renderer: api.renderer,
    takesSummary: false,
    session,
    folder: (id) => state.session.get(id)?.directory ?? state.path.directory,
    model: () => undefined,
    listed(id) {
      const { providerID, modelID } = lastModel(id) ?? {};
      const models = state.provider.find((provider) => provider.id === providerID)?.models;
      return listing(Object.values(models ?? {}), { providerID, id: modelID });
    },
    isSubagent: (id) => Boolean(state.session.get(id)?.parentID),
    isIdle: (id) => (state.session.status(id)?.type ?? "idle") === "idle",
    isTaken: (name) => taken.has(name),
    runsInUi: () => false,

    dispatch: (command) => keymap.dispatchCommand(command),
    toast(message) {
      // A toast that is up while a session opens can end up beneath its messages, and the next one reuses its box.
      // Letting it lapse first gives this one a new box, on top.
      ui.toast({ message, duration: 0 });
      setTimeout(() => ui.toast({ message, duration: 10_000 }), 5);
    },
    setFooter: footer.show,
    alert(message) {
      ui.dialog.replace(() => ui.DialogAlert({ title: "rewarm", message }));
      ui.dialog.setSize("large");
    },
    ask: (title, options) =>
      new Promise((resolve) => {
        const pick = (/** @type {string} */ choice) => {
          resolve(choice);
          ui.dialog.clear();
        };
        const bindings = options.map(({ key, value }) => ({ key, cmd: () => pick(value) }));
        const unbind = keymap.registerLayer({ priority: 100, bindings });
        ui.dialog.replace(
          () => ui.DialogSelect({ title, options, onSelect: ({ value }) => pick(value) }),
          () => {
            unbind();
            resolve(undefined);
          },
        );
        ui.dialog.setSize("large");
      }),

    createSession: async () => (await api.client.session.create({}, OR_THROW)).data.id,
    open: (sessionID) => api.route.navigate("session", { sessionID }),
    supply(sessionID, text) {
      const parts = [{ type: "text", text, synthetic: true }];
      const message = { sessionID, agent: HIDDEN_AGENT, model: lastModel(sessionID), noReply: true, parts };
      return api.client.session.prompt(message, OR_THROW);
    },
    attend() {},
    async compact(sessionID) {
      await api.client.session.summarize({ sessionID, ...lastModel(sessionID) }, OR_THROW);
      if (state.session.messages(sessionID).at(-1)?.error) throw new Error("the compaction failed");
    },

    onSubmit(handle) {
      keymap.registerLayer({ priority: 100, commands: [{ name: "input.submit", run: () => handle() }] });
    },
    async addCommands(list) {
      const own = await api.client.command.list().catch(() => undefined);
      own?.data?.forEach(({ name }) => taken.add(name));
      keymap.registerLayer({
        commands: list().map(({ id, name, title, run }) => ({
          name: id,
          title,
          category: "rewarm",
          namespace: "palette",
          slashName: name,
          run: () => run(),
        })),
      });
    },
    onEvent(handle) {
      api.event.on("session.idle", ({ properties }) => handle({ event: "stop" }, properties.sessionID));
      api.event.on("session.compacted", ({ properties }) =>
        handle({ event: "compacted", supplied: false }, properties.sessionID),
      );
      api.event.on("message.part.updated", ({ properties: { part } }) => {
        if (part?.type === "compaction")
          handle({ event: "compacting", automatic: Boolean(part.auto), words: "" }, part.sessionID);
      });
    },
  };
}
