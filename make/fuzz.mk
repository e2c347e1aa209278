# A count, such as 20000x, or a duration, such as 10m.
FUZZTIME ?= 20000x

.PHONY: fuzz
fuzz: ## Run each fuzz target for FUZZTIME
	@set -e; for target in $$(git grep -E '^func Fuzz' -- '*_test.go' | sed -E 's|/[^/]*:func (Fuzz[A-Za-z0-9_]*).*|:\1|'); do \
		echo "== $$target"; \
		$(GO) test -run '^$$' -fuzz "^$${target#*:}\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 0 "./$${target%:*}"; \
	done
