#!/bin/sh
# Stands in for a fuzzer, whose build takes minutes, and speaks as libFuzzer and our harness do.
#
# Each line of the file $BUGS is `WORD CAUSE`: an input with the word fails for that cause. In
# each turn, it keeps a mutant of one seed, then meets the first bug that it may.

for arg; do
  shift
  case $arg in
    -artifact_prefix=*) inbox=${arg#*=} ;;
    -merge_control_file=*) control=${arg#*=} ;;
    -*) ;;
    *) set -- "$@" "$arg" ;;
  esac
done

name_of() { printf '%040d' "$(cksum < "$1" | cut -d' ' -f1)"; }

judge() {
  while read -r word cause; do
    grep -q "$word" "$1" || continue
    # Only a failure that leaves the process alive can be passed over.
    case $cause in total/*) ;; *)
      case ,$TOOLSIEVE_FUZZ_KNOWN, in *,"$cause",* | *,"$cause+\"$word\"",*) continue ;; esac ;;
    esac
    echo "toolsieve-violation: $cause: met $word" >&2
    cp "$1" "${inbox}crash-$(name_of "$1")"
    echo "artifact_prefix='$inbox'; Test unit written to ${inbox}crash-$(name_of "$1")" >&2
    exit 77
  done < "$BUGS"
}

if [ -n "${TOOLSIEVE_FUZZ_CASES-}" ]; then
  echo '{"tools":[]}' > "$TOOLSIEVE_FUZZ_CASES/case"
elif [ -n "${TOOLSIEVE_FUZZ_CONSTANTS-}" ]; then
  [ ! -e "$BUGS.constants" ] || cp "$BUGS.constants" "$TOOLSIEVE_FUZZ_CONSTANTS"
elif [ -n "${TOOLSIEVE_FUZZ_SPLIT-}" ]; then
  for path; do cp "$path" "$TOOLSIEVE_FUZZ_SPLIT/$(name_of "$path").usable"; done
elif [ -n "${control-}" ]; then
  index=0
  tail -n +3 "$control" > "$control.paths"
  while read -r path; do
    echo "STARTED $index 1" >> "$control"
    judge "$path"
    echo "FT $index $(($(wc -c < "$path")))" >> "$control"
    index=$((index + 1))
  done < "$control.paths"
elif [ -f "$1" ]; then
  [ -e "$BUGS.counts" ] && [ -n "${TOOLSIEVE_FUZZ_COUNTS-}" ] && cp "$BUGS.counts" "$TOOLSIEVE_FUZZ_COUNTS"
  for path; do judge "$path"; echo "Executed $path in 0 ms" >&2; done
else
  for path in "$1"/* "$2"/*; do [ -f "$path" ] && judge "$path" && seed=$path; done
  printf '#2\tINITED cov: 10 ft: 10\ntoolsieve-turn: 2 0 1\n' >&2
  input=$TOOLSIEVE_FUZZ_COUNTS.input runs=2
  while read -r _; do
    runs=$((runs + 50))
    printf '#%d\tNEW cov: 12 ft: 12\n' $runs >&2
    echo '{"format":1,"oracles":{"total":{"checked":50,"skipped":{}}}}' > "$TOOLSIEVE_FUZZ_COUNTS"
    { cat "${seed-/dev/null}"; echo; } > "$input"
    cp "$input" "$1/$(name_of "$input")"

    [ -e "$BUGS.seeds-only" ] || while read -r word _; do
      echo "{\"tools\":[{\"name\":\"healthy\"},{\"name\":\"$word\",\"title\":\"padding\"}]}" > "$input"
      judge "$input"
    done < "$BUGS"
    echo $$ > "$BUGS.pid"
    echo $$ >> "$BUGS.turns"
    sleep 0.05
    echo "toolsieve-turn: $runs 0 $runs" >&2
  done
fi
