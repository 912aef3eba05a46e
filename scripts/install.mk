# Installing, and the source archive. The top Makefile includes this.
PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)
VERSION = $(shell cut -s -d '"' -f 2 base/version.h)
SHIPPED = Makefile README.md CHANGELOG.md CONTRIBUTING.md LICENSE .ci .clang-format .clang-tidy .luacheckrc eslint.config.cjs .gitignore \
	pyproject.toml base docs engine harness os packaging recipes reports scenarios scripts tests

$(BUILD)/soak.1: $(BUILD)/soak
	$< --manual man >$@
$(BUILD)/soak.bash: $(BUILD)/soak
	$< --manual bash >$@

install: all $(BUILD)/soak.1 $(BUILD)/soak.bash
	install -Dm755 -t "$(ROOT)/bin" $(BUILD)/soak
	install -Dm755 -t "$(ROOT)/lib/soak" $(BUILD)/soak-guard $(BUILD)/soak-worker
	install -Dm644 -t "$(ROOT)/lib/soak" $(BUILD)/soak-sites.so $(BUILD)/soak-launch.so $(CUDA)
	install -Dm644 -t "$(ROOT)/lib/soak/scenarios" $(SCENARIOS)
	for file in $(UPSTREAM); do install -Dm644 $$file "$(ROOT)/lib/soak/$$file" || exit; done
	cd "$(ROOT)/lib/soak" && chmod 755 $(UPSTREAM_SCRIPTS)
	install -Dm644 -t "$(ROOT)/share/man/man1" $(BUILD)/soak.1
	install -Dm644 $(BUILD)/soak.bash "$(ROOT)/share/bash-completion/completions/soak"
	install -Dm644 -t "$(ROOT)/share/doc/soak" README.md CHANGELOG.md CONTRIBUTING.md LICENSE
	for file in $(wildcard docs/*.md docs/*/*); do \
		install -Dm644 $$file "$(ROOT)/share/doc/soak/$$file" || exit; done
	install -Dm644 -t "$(ROOT)/share/doc/soak/recipes" recipes/*
	chmod 755 "$(ROOT)/share/doc/soak/recipes/slurm.sh"
uninstall:
	rm -f "$(ROOT)/bin/soak" "$(ROOT)/share/man/man1/soak.1" "$(ROOT)/share/bash-completion/completions/soak"
	rm -rf "$(ROOT)/lib/soak" "$(ROOT)/share/doc/soak"

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/soak-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
		--transform 's|^|soak-$(VERSION)/|' $(SHIPPED)

.PHONY: install uninstall dist
