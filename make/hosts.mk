.PHONY: lint-js test-plugin test-openclaw test-claude bench-hosts

NODE_TEST = node --test-reporter=spec

lint-js: ## Run tsc and ESLint on all JavaScript (needs Node.js 26)
	npm ci --ignore-scripts --no-audit --no-fund
	npm run lint

test-plugin: build ## Test the OpenClaw plugin with a fake host
	$(NODE_TEST) $(addprefix integrations/openclaw/test/,load.test.js plugin.test.js stored.test.js)

test-openclaw: build ## Drive the real gateway, whose package is in OPENCLAW_PACKAGE
	$(NODE_TEST) integrations/openclaw/test/gateway.test.js

test-claude: build ## Drive the real Claude Code, which is CLAUDE or on the PATH
	$(NODE_TEST) integrations/claude-code/claude.test.js

bench-hosts: build ## Time the OpenClaw plugin and the Claude Code hook
	node integrations/openclaw/test/bench.js
