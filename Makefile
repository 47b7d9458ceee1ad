# "make build test demo" need only Go. "make help" lists the rest.

export CGO_ENABLED := 0

# Where "make e2e" and "make bench" keep their npm packages.
export HOOKPIN_NPM ?= $(CURDIR)/.cache/npm

CLIENT_PACKAGES := @anthropic-ai/claude-code@2.1.358 \
	@github/copilot@1.0.102 \
	@modelcontextprotocol/server-everything@2026.8.31 \
	@modelcontextprotocol/server-filesystem@2026.8.31 \
	@modelcontextprotocol/server-github@2025.4.8 \
	@playwright/mcp@0.0.83
# The SDK gets the client above, and not a second copy of its own.
SDK_PACKAGES := --omit=optional @anthropic-ai/claude-agent-sdk@0.3.358
OLDER_PACKAGES := @anthropic-ai/claude-code@2.1.328
PEER_PACKAGES := claude-permissions-hook-linux-x64@0.5.0

PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
FUZZTIME ?= 30s

# Runs a command with an empty HOME, so that no test can reach the real one. Go keeps its own files.
SCRATCH_HOME = home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && \
	env -u XDG_CONFIG_HOME -u XDG_STATE_HOME -u CLAUDE_CONFIG_DIR -u CLAUDE_PROJECT_DIR \
	GOPATH="$$(go env GOPATH)" GOCACHE="$$(go env GOCACHE)" GOENV="$$(go env GOENV)" HOME="$$home"

# $(call npm_install,FOLDER,PACKAGES) installs PACKAGES, unless FOLDER already has exactly those.
npm_install = echo '$(2)' | cmp -s - "$(1)/installed" || { mkdir -p "$(1)" && \
	npm install --prefix "$(1)" --save-exact --ignore-scripts --no-audit --no-fund --loglevel error $(2) && \
	echo '$(2)' > "$(1)/installed"; }

.PHONY: build test lint cross windows e2e demo bench fuzz otel release dogfood undogfood npm-client npm-older npm-peer help

build: ## Build bin/hookpin
	go build -trimpath -ldflags '-s -w' -o bin/ ./cmd/hookpin

test: ## Run the tests that need only Go
	@$(SCRATCH_HOME) go test $(ARGS) ./...

lint: ## Run golangci-lint, and actionlint on every workflow
	golangci-lint run
	actionlint $$(git ls-files '*.github/workflows/*.yml')

cross: ## Compile and vet for every platform
	@for platform in $(PLATFORMS); do \
		echo "go vet $$platform"; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} go vet -tags e2e ./... || exit; \
	done

windows: ## Run the tests of the Windows build under wine (Linux on amd64; see test/wine/run)
	@test/wine/run $(ARGS) ./...

e2e: npm-client npm-older ## Test inside the real Claude Code and Copilot CLI (Linux, npm); ARGS='-run TestGate -v'
	@$(SCRATCH_HOME) go test -tags e2e -count=1 -timeout 30m $(ARGS) ./test/e2e

demo: ## Show hookpin at work in a scratch folder
	@sh examples/mail/demo.sh

bench: build npm-client npm-peer ## Time whole processes (Linux, npm, jq); ARGS=-help
	go run ./test/bench $(ARGS)

fuzz: ## Run every fuzz target for FUZZTIME
	@for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			( $(SCRATCH_HOME) go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s $$package ) || exit; \
		done; \
	done

otel: build ## Build a real OpenTelemetry Collector and ship a log through examples/otel
	go -C examples/otel/collector build -o "$(CURDIR)/.cache/otelcol" .
	@sh examples/otel/try.sh bin/hookpin .cache/otelcol

release: ## Build every platform's files into dist/ (GoReleaser)
	goreleaser release --snapshot --clean

dogfood: ## Switch on this repository's own hooks
	go build -trimpath -o .claude/dogfood/hookpin ./cmd/hookpin

undogfood: ## Switch them off again
	rm -rf .claude/dogfood

npm-client:
	@$(call npm_install,$(HOOKPIN_NPM),$(CLIENT_PACKAGES))
	@$(call npm_install,$(HOOKPIN_NPM)/sdk,$(SDK_PACKAGES))

npm-older:
	@$(call npm_install,$(HOOKPIN_NPM)/older,$(OLDER_PACKAGES))

npm-peer:
	@$(call npm_install,$(HOOKPIN_NPM)/peer,$(PEER_PACKAGES))

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9]+:.*## / { printf "%-10s %s\n", $$1, $$2 }' Makefile
