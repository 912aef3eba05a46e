# Compiles the libraries of the Windows build. scripts/windows-kit runs this in the kit's folder.
# Their own configure steps would take longer than the compiling, to learn what is known of Windows.
MAKEFLAGS += --no-builtin-rules
CC = x86_64-w64-mingw32-gcc
FLAGS = -specs=ucrt.specs -D_UCRT -D__MSVCRT_VERSION__=0xE00 -D_WIN32_WINNT=0x0A00 -DNDEBUG -O1 -w \
	-isystem include
LIBRARIES = sqlite3 pcre2 lua5.4 curl jansson utf8proc cmocka

objects = $(patsubst src/%.c,obj/%.o,$(filter-out $(2),$(wildcard $(1))))

all: $(LIBRARIES:%=lib/lib%.a) $(LIBRARIES:%=licenses/%.txt) lib/libcsv.dll licenses/libcsv.txt \
	licenses/libcsv-source
lib/lib%.a:
	x86_64-w64-mingw32-ar rcs $@ $^
obj/%.o: src/%.c | headers
	mkdir -p $(@D) && $(CC) $(FLAGS) $(OWN) -c -o $@ $<
licenses/%.txt:
	cp src/$*/debian/copyright $@

headers:
	cp -r src/curl/include/curl src/cmocka/include/cmocka.h src/jansson/src/jansson.h \
		src/libcsv/csv.h src/utf8proc/utf8proc.h $(addprefix src/lua5.4/src/,lua.h luaconf.h lualib.h lauxlib.h) include
	sed 's/@json_inline@/inline/; s/@json_have_[a-z_]*@/1/' src/jansson/src/jansson_config.h.in >include/jansson_config.h
	touch src/jansson/src/jansson_private_config.h
	cp src/pcre2/src/pcre2.h.generic include/pcre2.h
	cp src/pcre2/src/config.h.generic src/pcre2/src/config.h

lib/libsqlite3.a: obj/sqlite3/sqlite3.o
obj/sqlite3/%: OWN = -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_ENABLE_MATH_FUNCTIONS
src/sqlite3/sqlite3.c:
	$(MAKE) -j1 -C $(@D) -f Makefile.linux-gcc TOP=. BCC='gcc -w' sqlite3.c >$@.log 2>&1 || { cat $@.log; exit 1; }
	cp $(@D)/sqlite3.h include

lib/libpcre2.a: obj/pcre2/src/pcre2_chartables.o $(call objects,src/pcre2/src/pcre2_*.c, \
	%_dftables.c %_fuzzsupport.c %_jit_match.c %_jit_misc.c %_jit_test.c %_printint.c %_ucptables.c %_dfa_match.c)
obj/pcre2/%: OWN = -DHAVE_CONFIG_H -DPCRE2_CODE_UNIT_WIDTH=8 -DPCRE2_STATIC -DSUPPORT_UNICODE -DSUPPORT_JIT \
	-DHAVE_MEMMOVE
src/pcre2/src/pcre2_chartables.c:
	cp $@.dist $@

lib/liblua5.4.a: $(call objects,src/lua5.4/src/*.c,%/lua.c %/luac.c)
obj/lua5.4/%: OWN = -O2 -DLUA_COMPAT_5_3

# Each file of curl starts by reading all of Windows' headers, so they are compiled once.
CURL = $(call objects,src/curl/lib/*.c src/curl/lib/vauth/*.c src/curl/lib/vtls/*.c src/curl/lib/vquic/vquic.c)
CURL_FLAGS = -O0 -DBUILDING_LIBCURL -DCURL_STATICLIB -DHTTP_ONLY -DUSE_SCHANNEL -DUSE_WINDOWS_SSPI \
	-DENABLE_IPV6 -Isrc/curl/lib
lib/libcurl.a: $(CURL)
$(CURL): OWN = $(CURL_FLAGS) -include obj/curl.h
$(CURL): | obj/curl.h.gch
obj/curl.h.gch: | headers
	mkdir -p $(@D) && echo '#include "curl_setup.h"' >obj/curl.h
	$(CC) $(filter-out -specs=%,$(FLAGS)) $(CURL_FLAGS) -o $@ obj/curl.h

lib/libjansson.a: $(call objects,src/jansson/src/*.c)
obj/jansson/%: OWN = -DHAVE_STDINT_H -DUSE_WINDOWS_CRYPTOAPI -D__USE_MINGW_ANSI_STDIO

lib/libutf8proc.a: obj/utf8proc/utf8proc.o
obj/utf8proc/%: OWN = -DUTF8PROC_STATIC

# libcsv is under the LGPL. So it is a DLL, which a user can replace, and its source goes with it.
lib/libcsv.dll: obj/libcsv/libcsv.o
	$(CC) $(FLAGS) -shared -s -o $@ $^
obj/libcsv/%: OWN = -O2
licenses/libcsv-source:
	install -Dm644 -t $@ $(addprefix src/libcsv/,libcsv.c csv.h COPYING.LESSER)

lib/libcmocka.a: obj/cmocka/src/cmocka.o
obj/cmocka/%: OWN = -O0 -Isrc/cmocka/include -DHAVE_SIGNAL_H -DHAVE_INTTYPES_H -DHAVE_MALLOC_H -DHAVE_SNPRINTF \
	-DHAVE_VSNPRINTF

.PHONY: all headers
