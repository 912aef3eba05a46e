# The Debian package, the archive, the wheel and the npm package. The top Makefile includes this.
deb: all
	rm -rf $(BUILD)/package
	@$(MAKE) --no-print-directory install DESTDIR=$(BUILD)/package/debian/soak PREFIX=/usr
	packaging/deb $(BUILD)/package $(VERSION) $(BUILD)

packages:
	+packaging/portable $(BUILD)/portable
	rm -rf $(BUILD)/packages
	python3 -B packaging/pack.py $(BUILD)/portable/tree $(BUILD)/packages

# Not part of `make test`: it downloads a Debian system, and has to be root to enter it.
test-packages: packages
	@tests/packages/run $(BUILD)

SHELL_FILES += packaging/deb packaging/portable packaging/conda.bash $(wildcard tests/packages/*.bats) tests/packages/run

lint: lint-packaging
lint-packaging: $(BUILD)/lint/node_modules.ok
	mypy --cache-dir $(BUILD)/lint/mypy-packaging --strict --allow-untyped-decorators packaging/*.py packaging/python/soak
	"$(NODE_LINT)/.bin/tsc" --allowJs --checkJs --noEmit --strict --target es2022 --module node16 \
		--typeRoots "$(NODE_LINT)/@types" --types node packaging/node/index.cjs packaging/node/index.d.ts

.PHONY: deb packages test-packages lint-packaging
