# Building and `make test` need only Go. The other targets keep their tools in CACHE.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/runexp/tools
PYTHON ?= $(CACHE)/venv/bin/python
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
CUDA = $(CACHE)/cuda
# Records the commit in the binary, even where GOFLAGS turns that off.
STAMP = -buildvcs=auto
export CGO_ENABLED = 0

.PHONY: build test standin test-cuda bench-host test-arm64 test-slurm test-llm test-mlflow lint dist bench fixtures gpu-check python

build:
	go build $(STAMP) ./cmd/runexp

test:
	go test ./...

# These three need g++, Python and x86-64 Linux, and no GPU.
ON_STANDIN = RUNEXP_TEST_CUDA=standin RUNEXP_TEST_CUDA_INCLUDE=$(CUDA)/nvidia/cu13/include CUDA_HOME= CUDA_PATH= \
	LD_LIBRARY_PATH=$(CACHE)/standin/lib PYTHONPATH=$(CUDA) go test -count=1
standin:
	cmp -s tools/cuda-requirements.txt $(CUDA)/installed || { rm -rf $(CUDA) && \
		python3 -m pip install -q --no-deps --target $(CUDA) -r tools/cuda-requirements.txt && cp tools/cuda-requirements.txt $(CUDA)/installed; }
	internal/compute/cuda/testdata/standin/build.sh $(CACHE)/standin $(CUDA)/nvidia/cu13/include

test-cuda: standin
	$(ON_STANDIN) -run CUDA ./internal/compute/cuda/... ./internal/devices ./models ./train ./cmd/runexp

# Also needs RUNEXP_DATA.
bench-host: standin
	RUNEXP_TEST_HUB=1 $(ON_STANDIN) -run xxx -bench HostsShare ./experiments

# Needs qemu-user, and Debian's libc6-arm64-cross. The NEON kernels are the plain ones but for the products.
ON_ARM64 = GOARCH=arm64 go test -exec 'qemu-aarch64 -L /usr/aarch64-linux-gnu'
test-arm64:
	$(ON_ARM64) -run 'Conformance/NEON|Twins|NaN|Int8' ./internal/compute/cpu/...
	$(ON_ARM64) -run 'TestLogitsMatch/./NEON|EveryGradient/./NEON|Twenty/tiny-(roberta|deberta)/NEON' ./train

# Needs root, and Debian's slurm-wlm and munge; slurmdbd and mariadb-server-core add a second cluster.
test-slurm:
	tools/with-slurm.sh go test -count=1 -run Slurm ./cmd/runexp

# Needs micromamba and Python, for llama.cpp and a small model.
test-llm:
	CACHE=$(CACHE) tools/with-llama.sh go test -count=1 -run Llama ./grader/internal/llm

# Needs Python, for an MLflow server.
test-mlflow:
	CACHE=$(CACHE) tools/with-mlflow.sh go test -count=1 -run RealMLflow ./experiments

lint:
	go vet ./...
	GOARCH=arm64 go vet ./internal/compute/...
	golangci-lint run
	go run ./tools/plain .
	cd internal/compute/cpu/simd/gen && go vet . && golangci-lint run
	cd tools && ruff check && ruff format --check && mypy .

dist:
	for p in $(PLATFORMS); do GOOS=$${p%/*} GOARCH=$${p#*/} go build $(STAMP) -trimpath -ldflags=-s -o dist/$${p%/*}-$${p#*/}/ ./cmd/runexp || exit 1; done

python:
	test -x $(PYTHON) || python3 -m venv $(CACHE)/venv
	$(PYTHON) -m pip install -q -r tools/requirements.txt

# For example: make bench BENCH='-models small -precision bf16'
bench: python
	go run ./tools/bench -python $(PYTHON) $(BENCH)

fixtures: python
	$(PYTHON) tools/model_fixtures.py
	$(PYTHON) tools/family_fixtures.py
	$(PYTHON) tools/tokenizer_fixtures.py
	$(PYTHON) tools/pipeline_fixtures.py "$$RUNEXP_DATA"
	$(PYTHON) tools/tuning_fixtures.py
	$(PYTHON) tools/encoder_fixtures.py
	$(PYTHON) tools/sentence_fixtures.py
	$(PYTHON) tools/lstm_fixtures.py
	$(PYTHON) tools/format_fixtures.py
	$(PYTHON) tools/metric_fixtures.py
	$(PYTHON) tools/audit_fixtures.py
	$(PYTHON) tools/feature_fixtures.py
	$(PYTHON) tools/event_fixture.py
	go run ./cmd/runexp testdata/predictions/mixed.toml --out $(CACHE)/mixed >/dev/null
	go run ./cmd/runexp predictions testdata/predictions/mixed.toml --out $(CACHE)/mixed -o $(CACHE)/mixed/all.parquet
	$(PYTHON) tools/score_predictions.py $(CACHE)/mixed/all.parquet >testdata/predictions/sklearn.csv
	rm -rf $(CACHE)/exports && go test -count=1 ./train -run ExportKeeps -exports $(CACHE)/exports
	$(PYTHON) tools/check_export.py $(CACHE)/exports/*
	$(PYTHON) tools/hub_fixtures.py "$$(find "$$RUNEXP_DATA" -name semeval-3way.zip)"

gpu-check:
	tools/gpu-check/bundle.sh
