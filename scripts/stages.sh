# shellcheck shell=bash
# Runs the stages of ./check, in the foreground or the background, and reports each one's time.
# The caller uses `set -e`, so the first stage that fails ends the run.

stage_folder=$(mktemp -d)
declare -A background_jobs=()
touch "$stage_folder/times"

# stage NAME COMMAND...: runs it in a subshell.
stage() {
  local TIMEFORMAT status start=$SECONDS
  printf -v TIMEFORMAT '%-28s %%0R %%0U %%0S' "$1"
  say "$1"
  set +e # Not `|| status=$?`, which would make the command ignore its own failures.
  { time { (set -e && "${@:2}") 2>&3 3>&-; }; } 3>&2 2>>"$stage_folder/times"
  status=$?
  set -e
  say "$1: $( ((status == 0)) && echo passed || echo FAILED) in $((SECONDS - start)) s"
  return $status
}

# start_job JOB COMMAND...: runs it in the background. Its output is kept for finish_job.
start_job() {
  set -m # A process group of its own, so that all of its processes can be stopped together.
  "${@:2}" </dev/null >"$stage_folder/$1.log" 2>&1 &
  set +m
  background_jobs[$1]=$!
}

# For a job that only computes: it then gets the time that the tests spend waiting.
at_low_priority() {
  renice -n 19 -p "$BASHPID" >/dev/null
  "$@"
}

# finish_job JOB: waits for it, prints its output, and fails if it failed.
finish_job() {
  local status=0
  wait "${background_jobs[$1]}" || status=$?
  unset "background_jobs[$1]"
  cat "$stage_folder/$1.log" >&2
  return $status
}

end_stages() {
  local status=$? job
  for job in "${background_jobs[@]}"; do kill -- "-$job" 2>/dev/null || true; done
  wait
  awk -v total=$SECONDS -v status=$status '
    BEGIN { printf "\n%-28s %8s %8s\n", "Stage", "Wall (s)", "CPU (s)" }
    { printf "%s %8d %8d\n", substr($0, 1, 28), $(NF - 2), $(NF - 1) + $NF; cpu += $(NF - 1) + $NF }
    END { printf "%-28s %8d %8d\n", status ? "FAILED" : "Passed (stages overlap)", total, cpu }
  ' "$stage_folder/times" >&2
  rm -rf "$stage_folder"
}
trap end_stages EXIT
