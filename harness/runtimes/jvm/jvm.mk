# The JVM probe, which is built where a JDK's headers are. The top Makefile includes this.
# Choose a JDK with JDK=FOLDER, or none with JDK=. Headers from before 11 lack the heap sampler.
JDK_CANDIDATES = $(JAVA_HOME) $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac))) \
	$(wildcard /usr/lib/jvm/*)
JDK ?= $(patsubst %/include/jvmti.h,%,$(firstword \
	$(shell grep -ls SampledObjectAlloc /dev/null $(addsuffix /include/jvmti.h,$(JDK_CANDIDATES)))))
JVM_PROBE = $(if $(JDK),$(BUILD)/soak-jvm.so)

ifeq ($(filter deps,$(MAKECMDGOALS)),)
all: $(JVM_PROBE)
else
all: jvm-after-deps
endif
# `deps` may bring a JDK, which only a new make will find.
jvm-after-deps: $(BUILD)/soak $(BUILD)/soak-sites.so
	@$(MAKE) --no-print-directory jvm-probe
jvm-probe: $(JVM_PROBE)
	@:
$(BUILD)/soak-jvm.so: $(call objects,harness/runtimes/probe/*.c harness/runtimes/jvm/probe/*.c base/patience.c)
	$(LINK) -shared -Wl,-z,now,-z,nodelete $(BASE_LIBS)
$(BUILD)/obj/base/patience.o: TUNING = -fPIC -fvisibility=hidden
JDK_INCLUDES = -isystem $(JDK)/include -isystem $(JDK)/include/linux
$(BUILD)/obj/harness/runtimes/jvm/probe/%: INCLUDES += $(JDK_INCLUDES)
$(BUILD)/lint/harness/runtimes/jvm/probe/%: INCLUDES += $(JDK_INCLUDES)

install: install-jvm
install-jvm: all
	[ ! -f $(BUILD)/soak-jvm.so ] || install -Dm644 -t "$(ROOT)/lib/soak" $(BUILD)/soak-jvm.so
.PHONY: jvm-after-deps jvm-probe install-jvm
