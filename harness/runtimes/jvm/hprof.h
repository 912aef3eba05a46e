/* The layout of a JVM's heap dump: numbers, objects' addresses, and classes. */
#pragma once

#include "harness/runtimes/dump.h"

enum { HPROF_OBJECT = 2, HPROF_INT = 10, HPROF_ID_BYTES = 8 };

typedef struct {
    uint64_t symbol;
    uint8_t type;
} HprofField;

/* What one field of an instance stands for. */
typedef enum { USE_EDGE, USE_SIZE, USE_WEAK } FieldUse;

typedef struct {
    uint32_t offset; /* among the instance's values */
    FieldUse use;
    EdgeKind kind;
    Name name;
} FieldLayout;

typedef struct {
    char *name; /* as the source has it, with its package */
    Name short_name;
    uint64_t super, loader;
    HprofField *fields; /* its own */
    size_t field_count;
    FieldLayout *layout; /* with those that it inherits, once hprof_lay_out has been called */
    size_t layout_count;
    bool is_laid_out, is_entry, is_thread_local_entry;
    bool has_statics; /* that refer to objects */
} HprofClass;

typedef struct {
    uint64_t offset;
    uint32_t length;
} HprofSymbol;

/* Starts as {dump, names}. */
typedef struct {
    Dump *dump;
    Names *names;
    HprofSymbol *symbols; /* the program's string constants are among them, so they stay unread */
    HprofClass *classes;
    size_t symbol_count, class_count;
    Index symbols_by_id, classes_by_id, classes_by_serial;
    /* Objects that lie near each other are chained, and the index leads to each chain. */
    uint64_t *addresses;
    uint32_t *neighbours;
    size_t object_count;
    Index blocks;
} Hprof;

static inline uint64_t hprof_number(Hprof *hprof, size_t bytes)
{
    uint64_t number = 0;
    while (bytes--)
        number = number << 8 | dump_byte(hprof->dump);
    return number;
}

static inline uint64_t hprof_id(Hprof *hprof)
{
    return hprof_number(hprof, HPROF_ID_BYTES);
}

size_t hprof_type_bytes(uint8_t type);
void hprof_read_symbol(Hprof *hprof, uint32_t length);
void hprof_read_class_name(Hprof *hprof);
char *hprof_text(const Hprof *hprof, uint64_t symbol); /* the caller frees it */
Name hprof_name(const Hprof *hprof, uint64_t symbol);
HprofClass *hprof_class(const Hprof *hprof, uint64_t id); /* or NULL */
/* Whether its fields are the inside of one of the JDK's collections, which no path shows. */
bool hprof_is_collection(const HprofClass *class);
void hprof_lay_out(const Hprof *hprof, HprofClass *class);

void hprof_add_object(Hprof *hprof, uint64_t address);       /* they are numbered in this order */
uint32_t hprof_object(const Hprof *hprof, uint64_t address); /* or NO_OBJECT */
void hprof_free(Hprof *hprof);
