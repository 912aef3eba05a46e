# Tests, lint and benchmarks. The top Makefile includes this.
UNIT = $(call objects,tests/unit/*.c tests/unit/*/*.c)
PROGRAMS = $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/programs/*.c)) $(BUILD)/programs/threads \
	$(patsubst tests/fakes/%.c,$(BUILD)/programs/%.so,$(wildcard tests/fakes/*.c))
C_FILES = $(shell find base engine harness reports tests -name '*.[ch]' -o -name '*.cu' -o -name '*.cc')
SOURCES = $(filter-out tests/%,$(filter %.c,$(C_FILES)))
SHELL_FILES = .ci/run scripts/deb scripts/deps recipes/*.sh tests/run tests/bench/run tests/bench/*.sh tests/cli/*.ba*

$(BUILD)/obj/tests/%.o: WARNINGS = -Wall
$(BUILD)/unit: $(UNIT) $(HARNESS) $(ENGINE) $(BASE)
	$(LINK) $(HARNESS_LIBS) $(call libs,openblas cmocka)
$(BUILD)/programs/%: tests/programs/%.c | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D) && $(CC) -D_GNU_SOURCE -O2 -g -Wall -pthread -o $@ $<
$(BUILD)/programs/%: tests/programs/%.cc | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D) && $(CXX) -O2 -g -Wall -pthread -o $@ $<
$(BUILD)/programs/%.so: tests/fakes/%.c | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D) && $(CC) -D_GNU_SOURCE -O2 -g -Wall -shared -fPIC -o $@ $<
$(BUILD)/replay $(BUILD)/judging: $(BUILD)/%: $(BUILD)/obj/tests/bench/%.o $(HARNESS) $(BASE)
	$(LINK) $(HARNESS_LIBS)
$(BUILD)/plain_loop $(BUILD)/fma: $(BUILD)/%: tests/bench/%.c
	@$(CC) -O3 -march=native -ffp-contract=fast -fno-math-errno $(INCLUDES) -o $@ $< $(call libs,openblas)

test: all $(BUILD)/unit $(PROGRAMS)
	@tests/run $(BUILD)/unit $(BUILD)/soak tests/cli/*.bats

# soak, its guard and the unit tests are instrumented. What they measure is not.
test-sanitized: all $(PROGRAMS)
	@$(MAKE) --no-print-directory SANITIZE=1 $(addprefix build/sanitize/,soak soak-guard unit)
	@cd build/sanitize && ln -sf ../scenarios ../programs ../soak-worker $$(ls ../*.so 2>/dev/null) .
	@SANITIZED=1 tests/run build/sanitize/unit build/sanitize/soak \
		$(filter-out %/scenarios.bats %/install.bats,$(wildcard tests/cli/*.bats))

bench: all $(BUILD)/plain_loop $(BUILD)/fma $(BUILD)/judging $(BUILD)/replay $(PROGRAMS)
	@tests/bench/run $(BUILD) $(ONLY)

FUZZ_SECONDS ?= 600
fuzz:
	@mkdir -p $(BUILD)/corpus
	clang $(LANGUAGE) $(INCLUDES) -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-o $(BUILD)/fuzz tests/fuzz/import.c base/*.c harness/import/*.c harness/trend/*.c $(call libs,libpcre2-8)
	$(BUILD)/fuzz -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=10 -artifact_prefix=$(BUILD)/ \
		$(BUILD)/corpus tests/logs

lint: $(patsubst %,$(BUILD)/lint/%.ok,$(filter %.c,$(C_FILES)))
	@clang-format --dry-run --Werror $(C_FILES)
	luacheck -q harness scenarios
	shellcheck -x $(SHELL_FILES)
$(BUILD)/lint/%.ok: % .clang-tidy $(filter %.h,$(C_FILES))
	@mkdir -p $(@D) && echo "  LINT $<"
	@$(if $(filter $<,$(SOURCES)),$(COMPILE) $(WARNINGS) -Werror -fsyntax-only $<)
	@clang-tidy --quiet $< -- $(LANGUAGE) $(INCLUDES) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@
format:
	@clang-format -i $(C_FILES)

.PHONY: test test-sanitized bench fuzz lint format
