# How the top Makefile's rules differ under SYSTEM=windows. scripts/windows.mk has the goals to ask for.
EXE = .exe
override CC = x86_64-w64-mingw32-gcc -specs=$(WINDOWS_KIT)/ucrt.specs
LANGUAGE += -D_UCRT -D__MSVCRT_VERSION__=0xE00 -D_WIN32_WINNT=0x0A00 -DPCRE2_STATIC -DCURL_STATICLIB \
	-DUTF8PROC_STATIC -include os/windows/libc.h
TIDY_TARGET = --target=x86_64-w64-mingw32 -nostdlibinc -idirafter /usr/x86_64-w64-mingw32/include
INCLUDES = -I. -isystem $(WINDOWS_KIT)/include -idirafter os/windows
# gcc spills wide vectors as if Windows' stack were aligned for them (its bug 54412).
override CFLAGS += -Wa,-muse-unaligned-vector-move

# The other upstream scenarios need sh, and a probe that is left out.
NODE_SCENARIOS = $(addprefix scenarios/upstream/,canvas-path debug-instances promise-race tfjs-tidy)
SCENARIOS += $(addprefix $(BUILD)/,$(NODE_SCENARIOS:=.lua) \
	$(wildcard $(NODE_SCENARIOS:=/*.cjs) scenarios/upstream/npm/*.cjs))

include tests/windows/unit.mk
LEFT_OUT = harness/serve/% harness/runtimes/probe/% %/attach.c %/node/inspector.c \
	$(filter-out %/frames.c,$(wildcard harness/runtimes/go/*.c))
# absent/NAME.c stands in for a NAME.c that is left out.
for_system = $(foreach file,$(filter-out $(LEFT_OUT) $(UNIT_LEFT_OUT),$(1)), \
	$(or $(wildcard $(dir $(file))absent/$(notdir $(file))),$(file)))

libs = -L$(WINDOWS_KIT)/lib $(patsubst %,-l%,$(1))
LUA = lua5.4
UTF8PROC = utf8proc
# The stack is as large as Linux's.
BASE_LIBS = $(BUILD)/obj/manifest.o -Wl,--stack,0x800000 \
	-lws2_32 -lcrypt32 -lbcrypt -lntdll -lpsapi -lpdh -lversion -lshlwapi
HARNESS_LIBS = $(call libs,jansson sqlite3 pcre2 curl utf8proc csv) $(BASE_LIBS)

# Each C file in tests/windows/programs is a whole program.
WINDOWS_PROGRAMS = $(patsubst tests/windows/%.c,$(BUILD)/%.exe,$(wildcard tests/windows/programs/*.c))

$(BUILD)/soak.exe $(BUILD)/soak-worker.exe $(BUILD)/unit.exe $(WINDOWS_PROGRAMS): | $(BUILD)/obj/manifest.o
$(BUILD)/soak-worker.exe $(BUILD)/unit.exe: | $(BUILD)/openblas.dll
$(BUILD)/soak.exe $(BUILD)/unit.exe: | $(BUILD)/libcsv.dll
$(BUILD)/%.dll: $(WINDOWS_KIT)/lib/%.dll
	@install -D $< $@
$(BUILD)/obj/manifest.o: os/windows/soak.manifest
	@mkdir -p $(@D) && echo '1 24 "$<"' | x86_64-w64-mingw32-windres -o $@
$(BUILD)/programs/%.exe: tests/windows/programs/%.c
	@mkdir -p $(@D) && $(CC) $(filter -D%,$(LANGUAGE)) -O1 -Wall -o $@ $< $(BASE_LIBS)
