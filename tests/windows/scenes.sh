#!/usr/bin/env bash
# What tests/windows.sh runs in its sandbox, in a folder that holds rewarm.exe.
set -euo pipefail
fixtures=$(dirname "$0")/../fixtures

# The space and the apostrophe make every path need quotes.
export USER="Jo O'Neil" WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
export CLAUDE_CODE_ENTRYPOINT=cli CLAUDE_PID=100 REWARM_NOW=2030-01-01T00:00:00Z
export POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off
home=$HOME/.wine/drive_c/users/$USER
wineboot --init 2>/dev/null
mkdir -p "$home"/{bin,project,.codex,.config/opencode,.pi/agent,.claude/projects/C--project}
cp rewarm.exe bcryptprimitives.dll "$home/bin"
cd "$home/project"

passed=0
# Fails unless the text $3 holds $2. $1 names the check.
check() {
  [[ $3 == *"$2"* ]] || {
    printf 'FAILED: %s\nwanted "%s" in:\n%s\n' "$1" "$2" "$3" >&2
    exit 1
  }
  passed=$((passed + 1))
}

rewarm() { wine "C:\\users\\$USER\\bin\\rewarm.exe" "$@" 2>&1; }

# Sends Claude Code's event $2 for the session $1, with the fields in $3.
hook() {
  jq -n --arg id "$1" --arg name "$2" --arg home "C:\\users\\$USER" --argjson fields "$3" '$fields + {
    hook_event_name: $name, session_id: $id, cwd: "\($home)\\project",
    transcript_path: "\($home)\\.claude\\projects\\C--project\\\($id).jsonl"}' | rewarm hook claude-code
}

settings() { (cd "$home" && find .claude .codex .config .pi -type f ! -name '*.jsonl' -exec sha256sum {} + | sort); }

printf '{\r\n  "model": "opus"\r\n}\r\n' >"$home/.claude/settings.json"
printf '# Mine\r\n[[hooks.Stop]]\r\n[[hooks.Stop.hooks]]\r\ntype = "command"\r\ncommand = "exit"\r\n' \
  >"$home/.codex/config.toml"
before=$(settings)

# shellcheck disable=SC2088 # rewarm prints the tilde.
check "install" 'plugin written to ~\.claude\skills\rewarm' "$(rewarm install)"
installed=$(settings)
check "doctor" 4 "$(rewarm doctor | grep -c ': connected')"
rewarm install >/dev/null
check "a second install changes nothing" "$installed" "$(settings)"

# Wine has neither shell, so Linux's Bash and PowerShell run the installed lines, with a folder for a drive.
status_line=$(jq -r .statusLine.command "$home/.claude/settings.json")
mkdir -p "$HOME/drive/users/$USER/bin"
printf '#!/bin/sh\necho "ran with $*"\n' >"$HOME/drive/users/$USER/bin/rewarm.exe"
chmod +x "$HOME/drive/users/$USER/bin/rewarm.exe"
ln -s drive "$HOME/C:"
in_powershell() { pwsh -NoProfile -Command "\$null = New-PSDrive C FileSystem '$HOME/drive'; $1" 2>&1; }
check "the status line in Bash" "ran with statusline" "$(cd && bash -c "$status_line" 2>&1)"
check "the status line in PowerShell" "ran with statusline" "$(in_powershell "$status_line")"
check "Codex's hook in PowerShell" "ran with hook codex" \
  "$(in_powershell "$(python3 -c 'import sys, tomllib
print(tomllib.load(sys.stdin.buffer)["hooks"]["Stop"][1]["hooks"][0]["command"])' <"$home/.codex/config.toml")")"

log=$home/.claude/projects/C--project/one.jsonl
sed 's/"cache_read_input_tokens":37190/"cache_read_input_tokens":237190/' "$fixtures/claude-code/plain-1h.jsonl" >"$log"
check "a hold" '"decision":"block"' "$(hook one UserPromptSubmit '{"prompt": "Go on.", "prompt_id": "a"}')"
check "only one hold" "<>" "<$(hook one UserPromptSubmit '{"prompt": "Go on.", "prompt_id": "b"}' | grep block)>"
check "/handoff" "/clear" "$(hook one UserPromptExpansion '{"command_name": "rewarm:handoff", "command_args": ""}')"
hook one SessionEnd '{"reason": "clear"}'
brief=$(hook two SessionStart '{"source": "clear"}' | jq -r .hookSpecificOutput.additionalContext)
check "the brief after /clear" "changelog entry" "$brief"
check "the way to recall" "${status_line% statusline} recall" "$brief"
check "a brief in a named file" "C:\\users\\$USER\\project\\brief.md" "$(rewarm handoff --session one --out brief.md)"
check "a log as that file" "is a session log" \
  "$(rewarm handoff --session one --out '..\.CLAUDE\projects\C--project\ONE.jsonl')"
check "no hook failed" "Last hook error: none" "$(rewarm doctor)"

# rewarm 0.1.0 put the whole path in quotes, which PowerShell does not run.
released=$(jq --arg line "\"C:/users/$USER/bin/rewarm.exe\" statusline" '.statusLine.command = $line' \
  "$home/.claude/settings.json")
echo "$released" >"$home/.claude/settings.json"
rewarm install claude-code >/dev/null
check "an older line is mended" "$status_line" "$(jq -r .statusLine.command "$home/.claude/settings.json")"

check "uninstall" 'removed the hooks from ~\.codex\config.toml' "$(rewarm uninstall)"
check "the status line is gone" '{"model":"opus"}' "$(jq -c . "$home/.claude/settings.json")"
check "all else is as it was" "<$(grep -v settings.json <<<"$before")>" "<$(settings | grep -v settings.json)>"
echo "$passed passed, 0 failed"
