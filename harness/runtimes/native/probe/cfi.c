/* The format is that of DWARF 4, section 6.4, with the changes that the Linux Standard Base makes.
 */
#include "harness/runtimes/native/probe/cfi.h"

#include <stddef.h>
#include <string.h>

#include "harness/runtimes/native/probe/room.h"

#if defined(__x86_64__)
enum { FRAME_POINTER = 6, STACK_POINTER = 7 };
#elif defined(__aarch64__)
enum { FRAME_POINTER = 29, STACK_POINTER = 31 };
#else
enum { FRAME_POINTER = -2, STACK_POINTER = -3 }; /* no rule is understood */
#endif

enum { UNKNOWN_REGISTER = -1, MOST_REMEMBERED = 8 };
enum { PAGE = 4096, LONGEST_HEADER = 16, LONGEST_ENTRY = 1 << 20 };
enum { INDEX_ENCODING = 0x3B /* 32 bits, signed, from the index's own start */ };

enum {
    ADVANCE = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xC0, /* these three have an operand in the low bits */
    NOP = 0,
    ADVANCE_1 = 2,
    ADVANCE_2,
    ADVANCE_4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    IN_REGISTER,
    REMEMBER_STATE,
    RESTORE_STATE,
    DEF_CFA,
    DEF_CFA_REGISTER,
    DEF_CFA_OFFSET,
    DEF_CFA_EXPRESSION,
    EXPRESSION,
    OFFSET_SIGNED,
    DEF_CFA_SIGNED,
    SIGNS_RETURN_ADDRESS = 0x2D,
    ARGUMENTS_SIZE,
};

/* Memory that is known to be readable. Past its end, every read gives 0. */
typedef struct {
    const uint8_t *at, *end;
} Bytes;

typedef struct {
    int64_t cfa_register, cfa_offset, return_offset, saved_offset;
    bool loses_frame_pointer;
} Row;

/* What a group of functions has in common: a CIE, in DWARF's terms. */
typedef struct {
    int64_t code_unit, data_unit, return_register;
    size_t pointer_bytes;
    bool has_augmentation;
    Bytes program;
} Common;

/* False if fewer were left. */
static bool skip(Bytes *bytes, uint64_t count)
{
    const bool fits = count <= (uint64_t)(bytes->end - bytes->at);
    bytes->at = fits ? bytes->at + count : bytes->end;
    return fits;
}

static uint64_t read_fixed(Bytes *bytes, size_t size)
{
    uint64_t value = 0;
    if (skip(bytes, size))
        memcpy(&value, bytes->at - size, size); /* both processors have the low byte first */
    return value;
}

static uint8_t read_byte(Bytes *bytes)
{
    return (uint8_t)read_fixed(bytes, 1);
}

static int64_t read_leb(Bytes *bytes, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte = 0x80;
    for (; byte & 0x80 && shift < 64; shift += 7) {
        byte = read_byte(bytes);
        value |= (uint64_t)(byte & 0x7F) << shift;
    }
    return (int64_t)(is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value);
}

static int64_t read_unsigned(Bytes *bytes)
{
    return read_leb(bytes, false);
}

static void skip_block(Bytes *bytes)
{
    skip(bytes, (uint64_t)read_unsigned(bytes));
}

static size_t size_of_encoding(uint8_t encoding)
{
    static const size_t SIZES[8] = {sizeof(void *), 0, 2, 4, 8};
    return SIZES[encoding & 7];
}

static Bytes open_bytes(const uint8_t *start, size_t count)
{
    return (Bytes){start, start + (room_is_readable((uintptr_t)start, count) ? count : 0)};
}

/* What follows an entry's length. It is empty if the entry is too long, or not all there. */
static Bytes open_entry(const uint8_t *entry)
{
    Bytes bytes = open_bytes(entry, 4);
    const uint64_t length = read_fixed(&bytes, 4);
    if ((uintptr_t)entry % PAGE + 4 + length <= PAGE) /* the kernel need not be asked again */
        return (Bytes){bytes.at, bytes.at + length};
    return open_bytes(bytes.at, length <= LONGEST_ENTRY ? length : 0);
}

static bool read_common(const uint8_t *entry, Common *common)
{
    Bytes bytes = open_entry(entry);
    const uint64_t id = read_fixed(&bytes, 4);
    const uint8_t version = read_byte(&bytes);
    const char *augmentation = (const char *)bytes.at;
    if (id || !version || !skip(&bytes, strnlen(augmentation, (size_t)(bytes.end - bytes.at)) + 1))
        return false;
    *common = (Common){.pointer_bytes = sizeof(void *), .has_augmentation = *augmentation == 'z'};
    common->code_unit = read_unsigned(&bytes);
    common->data_unit = read_leb(&bytes, true);
    common->return_register = version == 1 ? read_byte(&bytes) : read_unsigned(&bytes);
    common->program = bytes;
    if (!common->has_augmentation)
        return !*augmentation;
    skip_block(&common->program);
    read_unsigned(&bytes);
    for (const char *letter = augmentation + 1; *letter; letter++) {
        const size_t size = strchr("LPR", *letter) ? size_of_encoding(read_byte(&bytes)) : 0;
        if (*letter == 'P')
            skip(&bytes, size);
        if (*letter == 'R')
            common->pointer_bytes = size;
    }
    return common->pointer_bytes > 0;
}

static void set_saved(Row *row, const Common *common, int64_t number, int64_t offset)
{
    if (number == common->return_register)
        row->return_offset = offset;
    if (number == FRAME_POINTER) {
        row->saved_offset = offset;
        row->loses_frame_pointer = false;
    }
}

/* Carries out an instruction that changes one rule. False if it is not known. */
static bool change_rule(Row *row, const Row *initial, const Common *common, uint8_t code,
                        Bytes *program)
{
    const bool is_short = code >= OFFSET;
    const int64_t number = is_short ? code & 0x3F : read_unsigned(program);
    switch (is_short ? code & 0xC0 : code) {
    case OFFSET:
    case OFFSET_EXTENDED:
    case OFFSET_SIGNED:
        set_saved(row, common, number,
                  common->data_unit * read_leb(program, code == OFFSET_SIGNED));
        return true;
    case RESTORE:
    case RESTORE_EXTENDED:
        set_saved(row, common, number,
                  number == FRAME_POINTER ? initial->saved_offset : initial->return_offset);
        return true;
    case EXPRESSION:
    case IN_REGISTER:
    case UNDEFINED:
    case SAME_VALUE:
        if (code == EXPRESSION)
            skip_block(program);
        if (code == IN_REGISTER)
            read_unsigned(program);
        set_saved(row, common, number, 0);
        row->loses_frame_pointer |= number == FRAME_POINTER && code != SAME_VALUE;
        return true;
    case DEF_CFA:
    case DEF_CFA_SIGNED:
        row->cfa_register = number;
        row->cfa_offset =
            code == DEF_CFA ? read_unsigned(program) : common->data_unit * read_leb(program, true);
        return true;
    case DEF_CFA_REGISTER:
        row->cfa_register = number;
        return true;
    case DEF_CFA_OFFSET:
        row->cfa_offset = number;
        return true;
    case DEF_CFA_EXPRESSION:
        skip(program, (uint64_t)number);
        row->cfa_register = UNKNOWN_REGISTER;
        return true;
    default:
        return code == ARGUMENTS_SIZE;
    }
}

/* Runs the program for as long as it speaks of the first `distance` bytes of the function. */
static bool run(Row *row, const Common *common, Bytes program, int64_t distance)
{
    const Row initial = *row;
    Row remembered[MOST_REMEMBERED];
    size_t depth = 0;
    while (program.at < program.end && distance >= 0) {
        const uint8_t code = read_byte(&program);
        if ((code & 0xC0) == ADVANCE)
            distance -= common->code_unit * (code & 0x3F);
        else if (code >= ADVANCE_1 && code <= ADVANCE_4)
            distance -=
                common->code_unit * (int64_t)read_fixed(&program, (size_t)1 << (code - ADVANCE_1));
        else if (code == REMEMBER_STATE && depth < MOST_REMEMBERED)
            remembered[depth++] = *row;
        else if (code == RESTORE_STATE && depth > 0)
            *row = remembered[--depth];
        else if (code != NOP && code != SIGNS_RETURN_ADDRESS &&
                 !change_rule(row, &initial, common, code, &program))
            return false;
    }
    return true;
}

/* The entry (FDE) of the last function that starts at or before the address, and how far before. */
static const uint8_t *find_entry(const uint8_t *header, uintptr_t address, int64_t *distance)
{
    Bytes bytes = open_bytes(header, LONGEST_HEADER);
    const uint8_t version = read_byte(&bytes), pointer_encoding = read_byte(&bytes),
                  count_encoding = read_byte(&bytes), index_encoding = read_byte(&bytes);
    if (version != 1 || index_encoding != INDEX_ENCODING || size_of_encoding(count_encoding) != 4)
        return NULL;
    skip(&bytes, size_of_encoding(pointer_encoding));
    size_t low = 0, high = read_fixed(&bytes, 4);
    const int32_t(*index)[2] = (const void *)bytes.at; /* in the header's own section */
    const int64_t wanted = (int64_t)(address - (uintptr_t)header);
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (index[middle][0] <= wanted)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return NULL;
    *distance = wanted - index[low - 1][0];
    return header + index[low - 1][1];
}

FrameRule cfi_rule_at(const uint8_t *eh_frame_hdr, uintptr_t address)
{
    const FrameRule none = {0};
    int64_t distance = 0;
    const uint8_t *entry = eh_frame_hdr ? find_entry(eh_frame_hdr, address, &distance) : NULL;
    Bytes bytes = entry ? open_entry(entry) : (Bytes){0};
    if (bytes.at == bytes.end)
        return none;
    const uint8_t *link = bytes.at;
    Common common;
    if (!read_common(link - read_fixed(&bytes, 4), &common))
        return none;
    skip(&bytes, common.pointer_bytes); /* the function's start, which the index gave */
    if ((uint64_t)distance >= read_fixed(&bytes, common.pointer_bytes))
        return none;
    if (common.has_augmentation)
        skip_block(&bytes);
    Row row = {UNKNOWN_REGISTER};
    if (!run(&row, &common, common.program, 0) || !run(&row, &common, bytes, distance) ||
        (row.cfa_register != FRAME_POINTER && row.cfa_register != STACK_POINTER))
        return none;
    return (FrameRule){(int32_t)row.cfa_offset, (int32_t)row.return_offset,
                       (int32_t)row.saved_offset, row.cfa_register == FRAME_POINTER,
                       row.loses_frame_pointer};
}
