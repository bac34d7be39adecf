// Installed by rewarm. The calls that the terminal half of the plugin makes to the server half in OpenCode 2.

const METHOD = { input: { type: "object" }, output: { type: "null" } };

export const CHANNEL = { id: "rewarm", methods: { attend: METHOD, compact: METHOD }, events: {} };

/**
 * A model's entry in OpenCode's catalogue, as the binary takes it.
 * @param {import("../opencode").Listed[] | undefined} catalogue
 * @param {{ providerID?: string, id?: string } | undefined} model
 */
export function listing(catalogue, model) {
  const entry = catalogue?.find(({ providerID, id }) => providerID === model?.providerID && id === model.id);
  return entry && { provider: entry.providerID, id: entry.id, limit: entry.limit };
}
