#!/bin/sh
# Finds the rewarm binary for the marketplace's copy of the plugin. `rewarm install` writes the full path instead.

for program in "$(command -v rewarm)" "$HOME/.local/bin/rewarm" "${CARGO_HOME:-$HOME/.cargo}/bin/rewarm" \
  /opt/homebrew/bin/rewarm /usr/local/bin/rewarm; do
  if [ -f "$program" ] && [ -x "$program" ]; then
    exec "$program" "$@"
  fi
done

# Say so once, at an event that shows a message to a person. If that cannot be recorded, say nothing.
[ "${CLAUDE_CODE_SESSION_ATTENDED:-1}" != 0 ] || exit 0
folder=${CLAUDE_PLUGIN_DATA:-${XDG_STATE_HOME:-$HOME/.local/state}/rewarm}
[ ! -d "$folder/said-binary-is-missing" ] || exit 0
grep -Eq '"hook_event_name" *: *"(SessionStart|UserPromptSubmit|Stop)"' || exit 0
if mkdir -p "$folder" 2>/dev/null && mkdir "$folder/said-binary-is-missing" 2>/dev/null; then
  echo '{"systemMessage":"The rewarm plugin needs the rewarm program: run ./install.sh in a clone of its repository. Until then the plugin stays silent."}'
fi
exit 0
