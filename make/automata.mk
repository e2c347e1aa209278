.PHONY: test-noasm test-hyperscan lint-hyperscan test-neon test-avx512 asm check-asm

test-noasm: ## Test the generic Go implementations of the assembly
	$(GO) test -tags noasm -short ./automata/... ./event/... ./engine/...
	$(GO) test -tags noasm -short -run '^TestCases$$' ./cmd/sluice

HYPERSCAN_PACKAGES = ./automata/... ./internal/libhs/... ./bench/...

test-hyperscan: ## Test the Hyperscan back end (needs libhyperscan-dev and a C compiler)
	CGO_ENABLED=1 $(GO) test -tags hyperscan -short $(HYPERSCAN_PACKAGES)
	CGO_ENABLED=1 $(GO) test -tags hyperscan -short -run '^TestCases$$' ./cmd/sluice

lint-hyperscan: ## Lint the files behind the hyperscan tag
	CGO_ENABLED=1 $(GO) vet -tags hyperscan ./internal/libhs/...
	CGO_ENABLED=1 golangci-lint run --build-tags hyperscan ./internal/libhs/...

test-neon: ## Test the NEON kernels under emulation (needs qemu-user)
	GOARCH=arm64 $(GO) vet ./automata/internal/kernel
	GOARCH=arm64 CGO_ENABLED=0 EXPECTED_KERNEL=neon $(GO) test -exec qemu-aarch64 -vet=off -short -skip 'HostileText|ManyLiterals|Stream|Chunk' ./automata ./automata/byteclass ./automata/internal/kernel ./automata/internal/prefilter

test-avx512: ## Test the AVX-512 kernels under emulation (needs bochs, bochs-term and binutils)
	GO=$(GO) scripts/avx512/run.sh

KERNELS = ./automata/internal/kernel ./event/internal/jsonstring

asm: ## Generate the AVX2 and AVX-512 assembly
	$(GO) generate $(KERNELS)

# The stubs record the generator's arguments, so it runs in a copy, by the same paths.
check-asm: ## Check that the generated assembly is current
	$(GO) vet -C automata/internal/asmgen .
	$(GO) vet -C event/internal/asmgen .
	@set -e; copy=$$(mktemp -d); trap 'rm -rf "$$copy"' EXIT; \
	cp -R go.mod go.sum automata event "$$copy"; \
	$(GO) generate -C "$$copy" $(KERNELS); \
	for kernel in $(KERNELS); do diff -ru $$kernel "$$copy/$$kernel" || { echo 'run "make asm"' >&2; exit 1; }; done

.PHONY: automata-model
automata-model: ## Rebuild the matcher's frequency model from DIRECTORIES (absolute, separated by colons)
	$(if $(DIRECTORIES),,$(error set DIRECTORIES to directories of ordinary text and code))
	$(GO) run ./engine/internal/modelgen $(subst :, ,$(DIRECTORIES))
