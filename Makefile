SHELL := bash
.SHELLFLAGS := -euo pipefail -c

VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
SEED ?= 1
SEEDS ?= 10000
FUZZTIME ?= 1m
# With 0, each test of `make chaos` runs only in the flow that `go test` leaves out.
ALL_FLOWS ?= 1
# Each seed of the simulator has one goroutine.
RACE ?= $(shell go list ./... | grep -v /test/sim)

TAGS := duckdb,chaos,mutants
# Instrumenting these for the race detector takes minutes, and they are nearly all generated code.
GENERATED := github.com/ncruces/go-sqlite3-wasm github.com/stripe/stripe-go
# Starts the shared servers unless they run already, and names them in the two ORDERSAGA_TEST_ variables.
STACK := servers=$$(scripts/stack up); export $$servers

.PHONY: help build test race lint chaos simulate mutants fuzz bench run psql consume-dlq dist

help: ## List the targets.
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14

build: ## Build ./ordersaga.
	CGO_ENABLED=0 go build -o ordersaga ./cmd/ordersaga

test: ## Run the tests that need only Go.
	go test ./...

race: ## Run them under the race detector. RACE lists the packages.
	go test -race -vet=off $(GENERATED:%='-gcflags=%/...=-race=false -dwarf=false') $(RACE)

lint: ## Check types and style, tests included.
	go vet -tags $(TAGS) ./...
	GOGC=400 golangci-lint run ./...
	cd bench && go vet ./... && GOGC=400 golangci-lint run ./...

chaos: ## Run the fault suites on a real Kafka and PostgreSQL, on DuckDB and in a browser. SKIP leaves tests out by name; any other skip fails.
	scripts/stack with env ORDERSAGA_TEST_STRICT=1 ORDERSAGA_TEST_BROWSER=1 ORDERSAGA_TEST_SERVERS_ONLY=1 ORDERSAGA_TEST_ALL_FLOWS=$(ALL_FLOWS) bash -ec '\
		go test -count=1 -vet=off -tags duckdb,chaos -p 1 -parallel 6 -timeout 45m -skip "$(SKIP)" \
			./internal/store/... ./internal/bus/... ./internal/provider/stripe/... ./test/e2e ./test/faults ./test/chaos; \
		go -C bench test -count=1 ./...'

simulate: ## Run SEEDS seeds of the simulator, from SEED on.
	go test -count=1 -v -timeout 0 ./test/sim -run TestThePromisesHold -seed $(SEED) -seeds $(SEEDS)

mutants: ## Remove each safeguard in turn, and check that the simulator notices. MUTANTS picks some by name.
	go test -count=1 -v -timeout 0 -tags mutants ./test/mutants -run '/$(MUTANTS)'

fuzz: ## Fuzz each parser for FUZZTIME.
	grep -r --include='*_test.go' -o '^func Fuzz\w*' internal | while IFS=': ' read -r file _ target; do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) "./$${file%/*}"; \
	done

bench: build ## Measure ordersaga, DBOS and Restate in turn, and print the table. BENCHFLAGS=-h lists the options.
	ORDERSAGA_STACK_JIT_LEVEL=4 scripts/stack with go -C bench run . -binary ../ordersaga $(BENCHFLAGS)

run: build ## Serve on a real Kafka and PostgreSQL. "scripts/stack down" removes them.
	@$(STACK); exec ./ordersaga serve --brokers "$$ORDERSAGA_TEST_BROKERS" --store "$$ORDERSAGA_TEST_POSTGRES"

psql: ## Open psql on the databases of "make run".
	@$(STACK); PGOPTIONS=--search_path=orders,inventory,payment,shipping,steps,notification,audit,sales,invoicing,fraud \
		psql "$$ORDERSAGA_TEST_POSTGRES"

consume-dlq: ## Follow the dead-letter topics of "make run".
	@$(STACK); scripts/stack kafka-tool org.apache.kafka.tools.consumer.ConsoleConsumer \
		--bootstrap-server "$$ORDERSAGA_TEST_BROKERS" --include '.*\.dlq' --from-beginning \
		--formatter-property print.headers=true --formatter-property print.key=true

dist: ## Build an archive for each of PLATFORMS into dist/.
	VERSION=$(VERSION) scripts/dist $(PLATFORMS)
