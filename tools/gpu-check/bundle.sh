#!/bin/sh
# Makes dist/gpu-check.tar.gz for a Linux GPU machine. It holds the corpus, and
# roberta-large-mnli's config and tokenizer, but no weights.
set -eu
dir=dist/gpu-check
rm -rf $dir
mkdir -p $dir/model
go run ./cmd/runexp plan fewshot --device cpu --out $dir/runs >/dev/null # downloads what is missing
cache=${XDG_CACHE_HOME:-$HOME/.cache}
repo=${HF_HUB_CACHE:-${HF_HOME:-$cache/huggingface}/hub}/models--FacebookAI--roberta-large-mnli
snapshot=$repo/snapshots/$(cat "$repo/refs/main")
cp "$snapshot/config.json" "$snapshot/tokenizer.json" $dir/model/
cp "$(find "${RUNEXP_DATA:-$cache/runexp}" "$cache/runexp" -name semeval-3way.zip 2>/dev/null | head -n 1)" $dir/
cp tools/gpu-check/check.sh tools/rivals.py tools/graders.py tools/model_fixtures.py $dir/
export CGO_ENABLED=0 GOOS=linux
go build -buildvcs=auto -trimpath -ldflags=-s -o $dir/ ./cmd/runexp ./tools/bench
go test -trimpath -ldflags=-s -c -o $dir/cuda.test ./internal/compute/cuda
tar -C dist -czf $dir.tar.gz gpu-check
echo "Copy $dir.tar.gz ($(du -h $dir.tar.gz | cut -f1)) to the GPU machine, unpack it and run gpu-check/check.sh"
