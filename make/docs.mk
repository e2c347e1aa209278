.PHONY: docs
docs: ## Regenerate docs/cli.md and docs/default-lists.yaml
	$(GO) test ./cmd/sluice -run '^TestGenerated' -update-docs
