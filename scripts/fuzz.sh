#!/usr/bin/env bash
# Fuzzes the readers, the redactor and the settings editor. Needs cargo-fuzz and sqlite3. What it finds becomes a test.
# usage: scripts/fuzz.sh [SECONDS [TARGET...]]
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-60}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || targets=(readers redactor settings)

corpus=.fuzz/corpus
if [ ! -d $corpus ]; then
  mkdir -p $corpus/{readers,redactor,settings}
  number=0
  for log in tests/fixtures/*/*.jsonl; do
    # Each piece starts with the log's first line, which says what format it is.
    awk -v into="$corpus/readers/$((number += 1))-" '
      NR == 1 { first = substr($0, 1, 30000) }
      NR > 1 && length < 2500 { if (kept++ % 12 == 0) { close(file); file = into kept; print first > file } print > file }' "$log"
  done
  for table in session_message message part; do
    sqlite3 :memory: ".read tests/fixtures/opencode-v2/migrated-from-v1.sql" \
      "SELECT data FROM $table WHERE length(data) < 1500 LIMIT 12" >$corpus/readers/$table
  done
  cp hooks/claude-code/hooks/hooks.json .claude-plugin/marketplace.json $corpus/settings
  printf '{\r\n  // Mine\r\n  "a": [1, /* two */ 2], "b": {},\r\n}' >$corpus/settings/commented
  split -l 8 crates/handoff/tests/brief/redaction.rs $corpus/redactor/
fi

for target in "${targets[@]}"; do
  cargo fuzz run --fuzz-dir .fuzz --sanitizer none --debug-assertions "$target" -- -max_total_time="$seconds" -timeout=10
done
