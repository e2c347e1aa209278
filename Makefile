GO ?= go

.PHONY: build test lint

build: ## Build ./sluice
	$(GO) build -o sluice ./cmd/sluice

test: ## Run the tests that need only Go
	$(GO) test -timeout 30m ./...

lint: ## Run go vet and golangci-lint
	$(GO) vet ./...
	golangci-lint run

include $(wildcard make/*.mk)

.PHONY: help
help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 16
