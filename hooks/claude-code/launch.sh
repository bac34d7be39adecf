#!/bin/sh
# Finds the rewarm binary for the marketplace's copy of the plugin. `rewarm install` writes the full path instead.

run() {
  if [ -f "$1" ] && [ -x "$1" ]; then
    exec "$1" hook claude-code
  fi
}

run "$(command -v rewarm)"
for folder in "$HOME/.local" "${CARGO_HOME:-$HOME/.cargo}" /opt/homebrew /usr/local; do
  run "$folder/bin/rewarm"
done
# Claude Code loads this copy in place of one that `rewarm install` wrote, which knows where the binary is.
installed=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/skills/rewarm/hooks
run "$(sed -n 's/\\\(.\)/\1/g; s/^const PROGRAM = "\(.*\)";$/\1/p' "$installed"/*.js 2>/dev/null)"

# Say so once, at an event that shows a message to a person. If that cannot be recorded, say nothing.
[ "${CLAUDE_CODE_SESSION_ATTENDED:-1}" != 0 ] || exit 0
folder=${CLAUDE_PLUGIN_DATA:-${XDG_STATE_HOME:-$HOME/.local/state}/rewarm}
[ ! -d "$folder/said-binary-is-missing" ] || exit 0
grep -Eq '"hook_event_name" *: *"(SessionStart|UserPromptSubmit|Stop)"' || exit 0
if mkdir -p "$folder" 2>/dev/null && mkdir "$folder/said-binary-is-missing" 2>/dev/null; then
  echo '{"systemMessage":"The rewarm plugin needs the rewarm program: run ./install.sh in a clone of its repository. Until then the plugin stays silent."}'
fi
exit 0
