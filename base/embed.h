/* Makes a file of the source tree a constant string. The Makefile must list it as a prerequisite.
 */
#pragma once

#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");        \
    extern const char name[]
