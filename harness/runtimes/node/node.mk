# The Node.js probe. It is only copied, so building it needs no Node.js. The top Makefile includes this.
# Bun's probe shares its files, and is installed among them.
NODE_PROBE = $(addprefix $(BUILD)/node/,$(notdir $(wildcard harness/runtimes/*/probe/*.cjs)))

all: $(NODE_PROBE)
$(BUILD)/node/%: harness/runtimes/node/probe/%
	@install -Dm644 $< $@
$(BUILD)/node/%: harness/runtimes/bun/probe/%
	@install -Dm644 $< $@

install: install-node
install-node: $(NODE_PROBE)
	install -Dm644 -t "$(ROOT)/lib/soak/node" $^

# From npm, since Debian's are too old for this syntax.
NODE_LINTERS = typescript@5.9.3 @types/node@20.19.43 eslint@9.39.5 @eslint/js@9.39.5
NODE_LINT = $(abspath $(BUILD))/lint/node_modules

lint: lint-node
lint-node: $(BUILD)/lint/node_modules.ok
	"$(NODE_LINT)/.bin/tsc" --checkJs -p harness/runtimes/node/probe --typeRoots "$(NODE_LINT)/@types"
	"$(NODE_LINT)/.bin/tsc" -p scenarios/upstream --typeRoots "$(NODE_LINT)/@types"
	"$(NODE_LINT)/.bin/tsc" --allowJs --checkJs --noEmit --strict --target es2022 --module nodenext --typeRoots "$(NODE_LINT)/@types" --moduleDetection legacy reports/documents/script/*.js
	NODE_PATH="$(NODE_LINT)" "$(NODE_LINT)/.bin/eslint" --max-warnings 0 .
$(BUILD)/lint/node_modules.ok: harness/runtimes/node/node.mk
	@mkdir -p $(@D)
	npm install --prefix $(@D) --loglevel error --no-save --no-audit --no-fund --ignore-scripts $(NODE_LINTERS)
	@touch $@

.PHONY: install-node lint-node
