VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)

.PHONY: dist
dist: ## Build archives, images and checksums in dist/ (PLATFORMS="linux/amd64" for fewer)
	rm -rf dist
	$(GO) -C tools/dist run . -version $(VERSION) $(if $(PLATFORMS),-platforms "$(PLATFORMS)")
