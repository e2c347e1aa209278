.PHONY: test-browser test-prometheus screenshot soak

test-browser: ## Test the dashboard in headless Chromium
	$(GO) test -tags browser ./cmd/sluice -run 'TestDashboard|TestCrossOrigin'

test-prometheus: ## Check the alert rules, and have a real Prometheus scrape the service
	promtool check rules deploy/alerts/sluice.yaml
	promtool test rules deploy/alerts/sluice_test.yaml
	$(GO) test -tags prometheus ./internal/service -run TestPrometheus

screenshot: ## Regenerate docs/dashboard.png
	$(GO) test -tags browser ./cmd/sluice -run TestScreenshot -screenshot $(CURDIR)/docs/dashboard.png

SOAK ?= 30m
soak: ## Run the service under load, with reloads, for SOAK (30m)
	$(GO) test ./cmd/sluice -run TestSoak -soak $(SOAK) -timeout 0 -v

.PHONY: test-memory
test-memory: ## Post 16 maximal hostile events at once, and check that the service stays within 1 GiB
	$(GO) test -tags memory -count=1 -timeout 20m -v -run WithinMemoryLimit ./cmd/sluice
