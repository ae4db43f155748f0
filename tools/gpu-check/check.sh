#!/bin/sh
# Checks and times runexp on this machine's first GPU, with no network, and writes
# report.md (or the file given). It needs the driver, cuBLAS and NVRTC; the later
# steps need compute-sanitizer, and python3 with PyTorch and Transformers.
# No step starts after 15 minutes, and none goes on past them.
set -u
report=$(realpath "${1:-report.md}")
cd "$(dirname "$0")" || exit 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export RUNEXP_DATA="$PWD" RUNEXP_TEST_CUDA=gpu HF_HUB_OFFLINE=1
deadline=$(($(date +%s) + 890))
failed=0

# step TITLE SECONDS COMMAND...
step() {
	title=$1 limit=$2 start=$(date +%s)
	shift 2
	[ $((deadline - start)) -lt "$limit" ] && limit=$((deadline - start))
	if [ "$limit" -le 0 ]; then
		verdict="NOT RUN: out of time"
		: >"$scratch/log"
	elif timeout "$limit" "$@" >"$scratch/log" 2>&1; then
		verdict=passed
	else
		verdict="FAILED with status $? (124 is its limit of $limit s; 127 a missing program)"
	fi
	[ "$verdict" = passed ] || failed=1
	echo "$title: $verdict"
	printf '\n## %s: %s, %s s\n\n```\n%s\n```\n' "$title" "$verdict" $(($(date +%s) - start)) "$(tail -n 60 "$scratch/log")" >>"$report"
}

echo "# $(./runexp --version), $(date -u +%F)" >"$report"
cp -r model "$scratch/"
bench="./bench -script rivals.py -device cuda -data scientsbank -models $scratch/model"
step "Devices" 60 ./runexp devices --check
step "Conformance" 60 ./cuda.test -test.run 'Conformance|AdamW|ColumnSums'
for tool in memcheck racecheck; do
	step "compute-sanitizer $tool" 90 compute-sanitizer --tool $tool --error-exitcode 1 ./cuda.test -test.run 'Conformance/./[a-z][12]$'
done
step "Random roberta-large" 90 python3 rivals.py random "$scratch/model"
for precision in fp32 bf16; do
	# shellcheck disable=SC2086
	step "Parity with PyTorch in $precision" 40 $bench -parity -precision $precision
done
# shellcheck disable=SC2086
step "Benchmark against the thesis's set-up" 80 $bench -precision bf16 -examples 128 -rivals thesis
# shellcheck disable=SC2086
step "Benchmark against the best set-ups" 240 $bench -precision bf16 -examples 512 -rivals sorted,best
step "Table 7 from 1 to 10%, with random weights" 300 ./runexp fewshot --device cuda --out "$scratch/runs" \
	--set model.name="$scratch/model" --set 'sampling.budgets=["1%", "2%", "5%", "10%"]'
echo "The report is $report"
exit $failed
