# Runs steps and counts their tests, for tools/test and .ci/run. Needs `set -o pipefail`.

passed=0
failed=0
skipped=0
failed_steps=()
log=$(mktemp)
trap 'rm -f "$log"' EXIT

# suite NAME COMMAND...: adds the command's closing count, or else the sum of cargo's counts.
# A command that fails and counts no failure is one failure.
suite() {
  local name=$1 start=$SECONDS status passes failures skips
  shift
  echo "== $name"
  "$@" 2>&1 | tee "$log"
  status=$?
  read -r passes failures skips < <(awk '
    /^test result: / { passes += $4; failures += $6; skips += $8 }
    /^[0-9]+ passed, [0-9]+ failed/ { passes = $1; failures = $3; skips = $5 }
    END { print passes + 0, failures + 0, skips + 0 }' "$log")
  ((status == 0 || failures > 0)) || failures=1
  ((passed += passes, failed += failures, skipped += skips))
  ((failures == 0)) || failed_steps+=("$name")
  echo "== $name took $((SECONDS - start)) s"
  ((failures == 0))
}

# check NAME COMMAND...: the command is one test.
check() {
  suite "$@" && ((++passed))
}

finish() {
  ((failed == 0)) || printf 'Failed: %s\n' "${failed_steps[@]}"
  echo "$passed passed, $failed failed, $skipped skipped"
  exit $((failed > 0))
}
