// What the mod keeps in Claude Code's own state. Claude Code wants this declared.

declare module "claude-code" {
  interface PluginState {
    rewarm: { hidden: number[]; countdown: string };
  }
}
