# Tests, lint and benchmarks. The top Makefile includes this.
UNIT = $(call objects,$(sort $(shell find tests/unit -name '*.c')))
PROGRAMS = $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/programs/*.c)) $(BUILD)/programs/threads \
	$(patsubst tests/fakes/%.c,$(BUILD)/programs/%.so,$(wildcard tests/fakes/*.c))
C_FILES = $(shell find base engine harness $(wildcard os) reports scenarios tests -name '*.[ch]' -o -name '*.cu' -o -name '*.cc')
# These are linted by lint-windows.
WINDOWS_C = $(filter os/windows/% tests/windows/% tests/unit/windows/%,$(filter %.c,$(C_FILES)))
SOURCES = $(filter-out tests/%,$(filter %.c,$(C_FILES)))
# These watch real leaks for many seconds each, drive a browser or read every fixture in every
# state, and need the processor for it.
INSIDE_TESTS = $(wildcard $(patsubst %,tests/cli/%.bats,holders-* attach-* runtimes call test-helpers browser reading tutorial))
CLI_TESTS = $(filter-out $(INSIDE_TESTS),$(wildcard tests/cli/*.bats))
# These read the source and the objects in $(BUILD), and do not run soak.
SOURCE_TESTS = $(wildcard tests/source/*.bats)
WINDOWS_TESTS = $(wildcard tests/windows/*.bats)
SHELL_FILES = .ci/run scripts/deps tests/run tests/side-by-side tests/test-the-tests tests/bench/run \
	tests/test-old-system tests/test-recipes $(UPSTREAM_SCRIPTS) scripts/windows-kit scripts/windows-zip \
	$(addprefix tests/windows/,run soak unit) $(wildcard tests/windows/*.bash) $(WINDOWS_TESTS) \
	$(wildcard recipes/*.sh tests/bench/*.sh tests/cli/*.bash tests/source/*.bash) $(CLI_TESTS) $(INSIDE_TESTS) $(SOURCE_TESTS)

$(BUILD)/obj/tests/%.o: WARNINGS = -Wall
$(BUILD)/unit$(EXE): $(UNIT) $(HARNESS) $(ENGINE) $(BASE)
	$(LINK) $(HARNESS_LIBS) $(call libs,cmocka)
$(BUILD)/programs/%: tests/programs/%.c
	@mkdir -p $(@D) && $(CC) -D_GNU_SOURCE -O2 -g -Wall -pthread -o $@ $<
$(BUILD)/programs/%: tests/programs/%.cc
	@mkdir -p $(@D) && $(CXX) -O2 -g -Wall -pthread -o $@ $<
$(BUILD)/programs/%.so: tests/fakes/%.c
	@mkdir -p $(@D) && $(CC) -D_GNU_SOURCE -O2 -g -Wall -shared -fPIC -o $@ $<
$(BUILD)/replay $(BUILD)/judging: $(BUILD)/%: $(BUILD)/obj/tests/bench/%.o $(HARNESS) $(BASE)
	$(LINK) $(HARNESS_LIBS)
BENCH_ARCH ?= native
$(BUILD)/plain_loop $(BUILD)/fma: $(BUILD)/%: tests/bench/%.c
	@$(CC) -O3 -march=$(BENCH_ARCH) -ffp-contract=fast -fno-math-errno $(INCLUDES) -o $@ $< $(call libs,openblas)

test: all $(BUILD)/unit $(PROGRAMS)
	@tests/run $(BUILD)/unit $(BUILD)/soak $(CLI_TESTS) $(SOURCE_TESTS)

test-inside: all $(BUILD)/unit $(PROGRAMS)
	@TEST_JOBS=$${TEST_JOBS:-$$(($$(nproc) + 1))} tests/run $(BUILD)/unit $(BUILD)/soak $(INSIDE_TESTS)

test-the-tests: all $(PROGRAMS)
	@tests/test-the-tests $(BUILD)/programs $(CLI_TESTS)

# soak, its guard and the unit tests are instrumented. What they measure is not.
test-sanitized: all $(PROGRAMS)
	@$(MAKE) --no-print-directory SANITIZE=1 $(addprefix build/sanitize/,soak soak-guard unit)
	@cd build/sanitize && ln -sf ../scenarios ../node ../call ../programs ../soak-worker $$(ls ../*.so 2>/dev/null) .
	@SANITIZED=1 tests/run build/sanitize/unit build/sanitize/soak \
		$(filter-out %/scenarios.bats %/install.bats %/slurm.bats %/upstream.bats,$(CLI_TESTS)) tests/cli/reading.bats

# Not part of `make test`: it downloads a compiler and libraries.
test-old-system:
	+@tests/test-old-system $(BUILD)/old-system

# Not part of `make test`: it downloads a Kubernetes API server and linters.
test-recipes:
	@tests/test-recipes $(BUILD)/recipes

bench: all $(BUILD)/plain_loop $(BUILD)/fma $(BUILD)/judging $(BUILD)/replay $(PROGRAMS)
	@tests/bench/run $(BUILD) $(ONLY)

FUZZ_SECONDS ?= 600
fuzz:
	@mkdir -p $(BUILD)/corpus
	clang $(LANGUAGE) $(INCLUDES) -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-o $(BUILD)/fuzz tests/fuzz/import.c base/*.c base/record/*.c harness/import/*.c harness/regex/*.c os/linux/*.c harness/analysis/*.c harness/analysis/trend/*.c \
		$(call libs,libpcre2-8 jansson libutf8proc) -lcsv $(BASE_LIBS)
	$(BUILD)/fuzz -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=10 -artifact_prefix=$(BUILD)/ \
		$(BUILD)/corpus tests/logs

# How far the analyzer follows each function's paths. Clang's "shallow" budget, 75000, takes
# half as long again, and its "deep" one, 225000, up to five times as long.
LINT_NODES ?= 30000
lint: lint-upstream $(patsubst %,$(BUILD)/lint/%.ok,$(filter-out $(WINDOWS_C),$(filter %.c,$(C_FILES))))
	@clang-format --dry-run --Werror $(C_FILES)
	luacheck -q harness scenarios
	test -z "$$(gofmt -l tests/programs)" && go vet tests/programs/leaks.go
	shellcheck -x $(SHELL_FILES)
$(BUILD)/lint/%.ok: % .clang-tidy $(filter %.h,$(C_FILES))
	@mkdir -p $(@D) && echo "  LINT $<"
	@$(if $(filter $<,$(SOURCES)),$(COMPILE) $(WARNINGS) -Werror -fsyntax-only $<)
	@clang-tidy --quiet $< -- $(TIDY_TARGET) $(LANGUAGE) $(INCLUDES) \
		-Xclang -analyzer-config -Xclang max-nodes=$(LINT_NODES) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@
# The packages that these programs use are not installed, so calls into them go unchecked.
lint-upstream:
	mypy --cache-dir $(BUILD)/lint/mypy --disable-error-code import --disallow-untyped-defs $(filter %.py,$(UPSTREAM))
	javac -Xlint:all -Werror -d $(BUILD)/lint/classes $(filter %.java,$(UPSTREAM))
format:
	@clang-format -i $(C_FILES)

.PHONY: test test-inside test-the-tests test-sanitized test-old-system test-recipes bench fuzz lint lint-upstream format
