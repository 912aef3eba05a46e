# The goals of the Windows build, which a second make carries out. The top Makefile includes this.
# The kit has the libraries, and what the tests run. Several builds can share one. It is made
# once, so delete it to take newer or further libraries.
WINDOWS_KIT ?= build/windows-kit

ifeq ($(SYSTEM),windows)
SHIPPED_FOR_WINDOWS = $(BUILD)/soak.exe $(BUILD)/soak-worker.exe $(BUILD)/openblas.dll $(BUILD)/libcsv.dll \
	$(SCENARIOS) $(NODE_PROBE)
programs: $(SHIPPED_FOR_WINDOWS) $(BUILD)/unit.exe $(WINDOWS_PROGRAMS)
$(WINDOWS_ZIP): $(SHIPPED_FOR_WINDOWS) README.md LICENSE $(wildcard docs/*.md docs/*/*) scripts/windows-zip
	@scripts/windows-zip $@ $(WINDOWS_KIT) $(BUILD) $(SHIPPED_FOR_WINDOWS:$(BUILD)/%=%)

# clang-tidy has seen the files that Linux builds too, so those go only to the compiler.
LINKED = $(patsubst $(BUILD)/obj/%.o,%.c,$(BASE) $(ENGINE) $(HARNESS) $(call objects,harness/cli/*.c harness/worker/*.c))
lint-windows: $(WINDOWS_C:%=$(BUILD)/lint/%.ok)
	@$(COMPILE) $(WARNINGS) -Werror -fsyntax-only $(filter-out $(WINDOWS_C),$(LINKED))
.PHONY: programs lint-windows
else
WINDOWS_ZIP = $(BUILD)/soak-$(VERSION)-windows.zip
FOR_WINDOWS = --no-print-directory SYSTEM=windows BUILD=$(BUILD)/windows WINDOWS_KIT=$(WINDOWS_KIT) WINDOWS_ZIP=$(WINDOWS_ZIP)

$(WINDOWS_KIT)/libraries.ok:
	@scripts/deps --windows
	scripts/windows-kit libraries $(WINDOWS_KIT)
# After the libraries, since apt installs for one caller at a time.
$(WINDOWS_KIT)/runtimes.ok: | $(WINDOWS_KIT)/libraries.ok
	@scripts/deps --tests --windows
	scripts/windows-kit runtimes $(WINDOWS_KIT)

windows: $(WINDOWS_KIT)/libraries.ok
	@$(MAKE) $(FOR_WINDOWS) $(WINDOWS_ZIP)
# After the zip, if that is asked for too: the two makes would write the same files.
windows-programs: $(WINDOWS_KIT)/libraries.ok | $(filter windows,$(MAKECMDGOALS))
	@$(MAKE) $(FOR_WINDOWS) programs
lint-windows: $(WINDOWS_KIT)/libraries.ok
	@$(MAKE) $(FOR_WINDOWS) $@
$(BUILD)/windows/%: $(WINDOWS_KIT)/libraries.ok always
	@$(MAKE) $(FOR_WINDOWS) $@

# Results are held against those of the Linux build.
test-windows: $(WINDOWS_KIT)/runtimes.ok windows
	@$(MAKE) --no-print-directory $(BUILD)/soak
	@$(MAKE) $(FOR_WINDOWS) programs
	@WINDOWS_BUILD="$(abspath $(BUILD)/windows)" WINDOWS_KIT="$(abspath $(WINDOWS_KIT))" \
		tests/windows/run $(WINDOWS_ZIP) $(WINDOWS_TESTS)

.PHONY: always windows windows-programs lint-windows test-windows
endif
