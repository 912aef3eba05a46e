# Everything is written under $(BUILD). `make SANITIZE=1` builds under ASan and UBSan.
BUILD ?= build$(if $(SANITIZE),/sanitize)
CFLAGS ?= -O2 -g
NIGHTLY ?= $(BUILD)/nightly
MAKEFLAGS += --no-builtin-rules

# make looks for compilers and headers as it reads its rules. So the goals that come with `deps` go
# to a second make, which finds what was installed.
AFTER_DEPS = $(if $(filter deps,$(MAKECMDGOALS)),$(filter-out deps,$(MAKECMDGOALS)))
ifneq ($(AFTER_DEPS),)
.PHONY: deps after-deps $(AFTER_DEPS)
$(AFTER_DEPS): after-deps
	@:
after-deps: deps
	@$(MAKE) --no-print-directory $(AFTER_DEPS)
else

# Libraries are looked up by the shell as each command runs, so that `make deps` needs none.
LUA = $$(pkg-config --exists lua5.4 && echo lua5.4 || echo lua)
UTF8PROC = libutf8proc
PACKAGES = libdw libcurl openblas $(LUA) jansson sqlite3 libpcre2-8 libmicrohttpd $(UTF8PROC)
INCLUDES = -I. $$(pkg-config --cflags-only-I $(PACKAGES) | sed 's/-I/-isystem /g')
libs = $$(pkg-config --libs $(1)) -ldl -lm
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wno-missing-field-initializers
SANITIZERS = $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
LANGUAGE = -std=gnu11 -D_GNU_SOURCE -fopenmp-simd
COMPILE = $(CC) $(LANGUAGE) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) $(SANITIZERS)
LINK = @echo "  LD $@" && $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^)

SYSTEM = linux
EXE =
for_system = $(filter-out tests/unit/windows/% harness/runtimes/absent/%,$(1))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call for_system,$(wildcard $(1))))
BASE = $(call objects,base/*.c base/record/*.c os/$(SYSTEM)/*.c)
BASE_LIBS = -pthread -ldl -lm
ENGINE = $(call objects,engine/*.c engine/cpu/*.c)
HARNESS = $(call objects,harness/runtimes/launcher/probe/target.c reports/*/*.c $(foreach part,analysis analysis/trend attach history holders import regex runtimes runtimes/* sample scenario serve sites snapshots store supervise tree upload,harness/$(part)/*.c))
HARNESS_LIBS = $(call libs,jansson sqlite3 libpcre2-8 libcurl libdw libmicrohttpd $(UTF8PROC)) -lcsv $(BASE_LIBS)
SCENARIOS = $(patsubst %,$(BUILD)/%,$(wildcard scenarios/*.lua))
UPSTREAM_SCRIPTS = scenarios/upstream/install scenarios/upstream/compile scenarios/upstream/tfjs-node/build
UPSTREAM = $(UPSTREAM_SCRIPTS) $(wildcard scenarios/upstream/*.lua scenarios/upstream/*/*.*)

ifeq ($(SYSTEM),windows)
include os/windows/windows.mk
endif

all: $(BUILD)/soak $(BUILD)/soak-guard $(BUILD)/soak-worker $(BUILD)/soak-sites.so $(BUILD)/soak-launch.so $(SCENARIOS) \
	$(addprefix $(BUILD)/,$(UPSTREAM))

$(BUILD)/soak$(EXE): $(call objects,harness/cli/*.c) $(HARNESS) $(BASE)
	$(LINK) $(HARNESS_LIBS)
# The guard needs nothing but glibc, so the functions of base/ that it does not call are dropped.
$(BUILD)/soak-guard: $(call objects,os/linux/guard/*.c) $(BASE)
	$(LINK) -Wl,--gc-sections $(BASE_LIBS)
$(BUILD)/soak-worker$(EXE): $(call objects,harness/worker/*.c) $(ENGINE) $(BASE)
	$(LINK) $(call libs,$(LUA) jansson $(UTF8PROC)) $(BASE_LIBS)
$(BUILD)/soak-launch.so: $(call objects,harness/runtimes/launcher/probe/*.c)
	$(LINK) -shared -Wl,-z,now,--as-needed -ldl
$(BUILD)/soak-sites.so: $(call objects,harness/runtimes/probe/*.c $(patsubst %,harness/runtimes/%/probe/*.c,launcher native cuda python))
	$(LINK) -shared -Wl,-z,now $(BASE_LIBS)
$(BUILD)/scenarios/%: scenarios/%
	@install -Dm$(if $(filter $<,$(UPSTREAM_SCRIPTS)),755,644) $< $@

$(BUILD)/obj/harness/worker/main.o: $(wildcard harness/worker/*.lua)
$(BUILD)/obj/reports/documents/shell.o: reports/documents/page.css $(wildcard reports/documents/script/*.js)
$(BUILD)/obj/reports/documents/template.o: reports/documents/page.html
$(call objects,harness/runtimes/probe/*.c harness/runtimes/*/probe/*.c): TUNING = -fPIC -fvisibility=hidden
$(BUILD)/obj/harness/runtimes/native/probe/hooks.o: TUNING += -fno-builtin
$(BASE): TUNING = -ffunction-sections
$(BASE): Makefile
$(BUILD)/obj/engine/cpu/%.o: TUNING = -O3 -fno-math-errno -fno-trapping-math -ffp-contract=fast
$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D) && echo "  CC $<"
	@$(COMPILE) $(WARNINGS) $(TUNING) -MMD -MP -c -o $@ $<

demo: all
	$(BUILD)/soak run handle-wrap --quick --db $(BUILD)/demo.db --report $(BUILD)/demo
nightly: all
	$(BUILD)/soak run --all --jobs 2 --db $(NIGHTLY)/soak.db --report $(NIGHTLY)
clean:
	rm -rf build

include engine/cuda/cuda.mk harness/runtimes/python/python.mk harness/runtimes/jvm/jvm.mk harness/runtimes/node/node.mk scripts/install.mk tests/tests.mk \
	scripts/windows.mk packaging/packaging.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
.PHONY: all deps demo nightly clean
endif

# A package should have every probe, and the JVM's needs a JDK's headers.
deps:
	@scripts/deps $(if $(filter test% bench,$(AFTER_DEPS)),--tests) \
		$(if $(filter deb packages,$(AFTER_DEPS)),default-jdk-headless) $(if $(filter packages,$(AFTER_DEPS)),python3) \
		$(if $(filter test-packages,$(AFTER_DEPS)),debootstrap)
