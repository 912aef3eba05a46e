#include "harness/import/meaning.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/record/series.h"
#include "base/text.h"
#include "base/units.h"

/* Lists of words and phrases. Each has a space or a bar on both sides. */
static const char MEMORY[] =
    " rss res resident vsz vsize virt virtual vms vm pss uss mem memory ram vram heap alloc "
    "allocated external buffers working private commit committed swap paged nonpaged stack "
    "metaspace footprint reserved cached cache shared shr shmem anon hwm maxrss sys inuse used "
    "usage live tenured old eden workingset heapused heaptotal heapalloc heapinuse heapsys "
    "arraybuffers vmrss vmsize vmdata vmhwm vmpeak vmswap rssanon totalalloc wss speicher mémoire "
    "内存 显存 ";
static const char SURELY_MEMORY[] = " rss mem memory ram vram heap ";
static const char QUALIFIERS[] =
    " get elapsed current total peak max maximum process proc set size gc js array native direct "
    "physical real gpu cuda cpu system non off managed unmanaged gen in use data file pool ru "
    "main child app jvm go node python container page open thread threads handle handles fd fds "
    "files count num young ";
static const char NOT_USE[] =
    " freed limit limits quota capacity delta diff difference growth grew change changed increase "
    "increased increment leaked released reclaimed idle next goal threshold percent pct "
    "percentage ratio rate per utilization util objects faults io net block read write written "
    "avg average mean initial baseline saved requested request Δ sent received download "
    "downloaded upload uploaded wrote transferred payload rx tx ";
static const char FREE[] = " free avail available remaining left unused verfügbar verfügbare frei "
                           "disponible disponibles libre ";
static const char STORAGE[] = " disk disks storage filesystem fs volume partition sd flash ";

/* What may climb in a healthy program: traffic, and any progress that is not a size. */
static const char TRAFFIC[] =
    " sent received recv download downloaded upload uploaded read wrote write written transferred "
    "processed rx tx io freed released reclaimed ";
static const char PROGRESS[] =
    " request requests served handled seen completed done progress percent rate cpu time ms sec "
    "second seconds latency duration loss acc accuracy reward lr tokens timesteps temp temperature "
    "power faults switches mallocs frees gc id ";
/* Words that say how a thing is measured, and words that say that it is still held. */
static const char MODIFIERS[] = " used usage size space count total mean avg user sys s ";
static const char HOLDERS[] = " rss mem memory ram vram heap buffer buffers cache cached queue "
                              "queued pool pending live open active after ";

static const struct {
    const char *series, *phrases;
    double usual_scale;
} KNOWN[] = {
    {"rss",
     "|rss|res|resident|resident set|real|working|working set|workingset|ws|arbeitsseiten|"
     "plage de travail|espacio de trabajo|",
     0},
    {"rss", "|vm rss|vmrss|", KIB(1)},
    {"rss", "|working set64|workingset64|", 1},
    {"commit", "|private size64|", 1},
    {"private", "|private|uss|working set private|private working set|", 0},
    {"private", "|rss anon|rssanon|", KIB(1)},
    {"commit", "|commit|commit charge|octets privés|privados|vm data|vmdata|", 0},
    {"shared", "|shared|rss shmem|", 0},
    {"gpu", "|gpu|gpu used|used gpu|vram|vram used|fb|fb used|显存|", 0},
    {"virtual_bytes", "|vsz|vsize|virt|virtual|vms|vm|vmsize|", 0},
    {"heap_alloc_bytes", "|heap alloc|heapalloc|", 1},
    {"heap_used_bytes", "|heap used|heapused|used heap|", 0},
    {"heap_total_bytes", "|heap total|heaptotal|total heap|", 0},
    {"array_buffers_bytes", "|arraybuffers|", 0},
    {"peak_rss_bytes",
     "|max rss|maxrss|ru maxrss|peak rss|rss peak|vm hwm|vmhwm|peak working set|working set peak|",
     0},
    {"allocated_bytes_total", "|total alloc|totalalloc|cumulative allocated|", 0},
    {"fds",
     "|fds|fd|num fds|fd count|open fds|open files|handles|handle count|handleanzahl|descriptors|",
     0},
    {"threads", "|threads|num threads|thread count|threadanzahl|nlwp|thcnt|n th|", 0},
    {"maps", "|maps|mappings|", 0},
    {"goroutines", "|goroutines|go goroutines|num goroutine|", 0},
    {"processes", "|processes|nproc|", 0},
    {"full_collections_total", "|full collections|", 0},
    {"cpu", "|cpu|cpu percent|percent cpu|", 0},
    {"gpu_util", "|gpu util|utilization gpu|utilization gpu percent|", 0},
    {"loss", "|loss|", 0},
};

static const char *const FIELD_PHRASES[FIELD_COUNT] = {
    [FIELD_TIME] =
        "|t|ts|time|timestamp|time stamp|date|datetime|date time|elapsed|elapsed time|time elapsed|"
        "etime|etimes|uptime|clock|wall time|runtime|unix time|epoch time|time utc|timestamp "
        "utc|zeit|",
    [FIELD_STEP] =
        "|step|steps|global step|epoch|epochs|iteration|iterations|iter|it|i|n|batch|batches|loop|"
        "loops|round|cycle|cycles|calls|requests|request|run|frame|episode|",
    [FIELD_INDEX] = "||index|row|sample|no|",
    [FIELD_PHASE] = "|phase|",
    [FIELD_NUMBERED] = "|gpu index|",
    [FIELD_PID] = "|pid|tgid|process id|",
    [FIELD_NAME] =
        "|name|command|cmd|comm|args|process|process name|container|container name|pod|service|"
        "uuid|gpu uuid|pci bus id|gpu id|",
};

enum { MOST_WORDS = 12, LONGEST_WORD = 24 };

typedef struct {
    char words[MOST_WORDS][LONGEST_WORD];
    size_t count;
} Label;

static bool is_among(const char *list, const char *item)
{
    const size_t length = strlen(item);
    if (!length)
        return list[1] == list[0];
    for (const char *at = list; (at = strstr(at + 1, item));)
        if (at[-1] == list[0] && at[length] == list[0])
            return true;
    return false;
}

static bool is_letter(char c)
{
    return isalnum((unsigned char)c) || c & 0x80;
}

static void add_word(Label *label, const char *start, size_t length)
{
    if (label->count == MOST_WORDS)
        memmove(label->words[0], label->words[1], --label->count * sizeof label->words[0]);
    char *word = label->words[label->count++];
    length = MIN_OF(length, LONGEST_WORD - 1);
    for (size_t i = 0; i < length; i++)
        word[i] = (char)tolower((unsigned char)start[i]);
    word[length] = '\0';
}

/* "heapUsed", "HEAP_USED" and "Heap used" are the same two words; "MiB" and "kB" are one. */
static bool ends_word(const char *start, const char *at, const char *end)
{
    if (at == end || !is_letter(*at))
        return true;
    const bool closes_unit = *at == 'B' && at - start <= 2 && strchr("kKmMgGtT", *start);
    return at > start && isupper((unsigned char)*at) && islower((unsigned char)at[-1]) &&
           !closes_unit;
}

static Label words_in(const char *text, size_t length)
{
    Label label = {.count = 0};
    for (const char *at = text, *end = text + length; at < end;) {
        const char *start = at;
        while (!ends_word(start, at, end))
            at++;
        if (at > start)
            add_word(&label, start, (size_t)(at - start));
        else if (*at++ == '%')
            add_word(&label, "percent", strlen("percent"));
        else if (at[-1] == '/' && at < end && strchr("sS", *at) && ends_word(at, at + 1, end))
            add_word(&label, "rate", strlen("rate")), at++;
    }
    return label;
}

static bool has_any(const Label *label, const char *list)
{
    for (size_t i = 0; i < label->count; i++)
        if (is_among(list, label->words[i]))
            return true;
    return false;
}

bool meaning_mentions(const char *label, const char *words)
{
    const Label own = words_in(label, strlen(label));
    char list[256];
    snprintf(list, sizeof list, " %s ", words);
    return has_any(&own, list);
}

static const char *last_word(const Label *label)
{
    return label->count ? label->words[label->count - 1] : "";
}

static void remove_word(Label *label, size_t i)
{
    memmove(label->words[i], label->words[i + 1], (--label->count - i) * sizeof label->words[0]);
}

static void join(const Label *label, const char *without, char separator, char *out, size_t size)
{
    size_t length = 0;
    for (size_t i = 0; i < label->count; i++) {
        const size_t more = strlen(label->words[i]);
        if (is_among(without, label->words[i]) || length + more + 2 > size)
            continue;
        if (length)
            out[length++] = separator;
        memcpy(out + length, label->words[i], more);
        length += more;
    }
    out[length] = '\0';
}

/* Takes the unit out of the label. A lone letter is one only at the end. */
static double take_unit(Label *label, bool of_time)
{
    for (size_t i = label->count; i-- > 0;) {
        const char *word = label->words[i];
        char amount[LONGEST_WORD + 1];
        snprintf(amount, sizeof amount, "1%s", strcmp(word, "secs") == 0 ? "s" : word);
        double scale = units_size_named(word);
        Error none;
        if (of_time && (!isalpha((unsigned char)*word) || !units_read_time(amount, &scale, &none)))
            scale = strcmp(word, "ns") == 0 ? 1e-9 : 0;
        if (scale > 0 && (word[1] || (i && i + 1 == label->count))) {
            remove_word(label, i);
            if (i && strcmp(label->words[i - 1], "in") == 0)
                remove_word(label, i - 1);
            return scale;
        }
    }
    return 0;
}

/* Keeps the words from the last one that names memory, back as far as they qualify it. */
static void trim_start(Label *label)
{
    size_t first = label->count;
    while (first && !is_among(MEMORY, label->words[first - 1]))
        first--;
    if (!first)
        first = label->count - (label->count ? 1 : 0);
    while (first &&
           (is_among(MEMORY, label->words[first - 1]) ||
            is_among(QUALIFIERS, label->words[first - 1]) ||
            is_among(FREE, label->words[first - 1]) || is_among(STORAGE, label->words[first - 1]) ||
            is_among(NOT_USE, label->words[first - 1])))
        first--;
    if (first && first + 1 < label->count && is_among(" before after ", label->words[first - 1]) &&
        is_among(NOT_USE, label->words[first]))
        first++; /* "after request memory" is memory, and not a request for it */
    while (first--)
        remove_word(label, 0);
    for (size_t i = label->count; i-- > 1;) /* "memory after request" is memory */
        if ((is_among(" before after at is was of for on now epoch step iteration iter ",
                      label->words[i]) ||
             isdigit((unsigned char)*label->words[i])) &&
            has_any(label, MEMORY))
            label->count = i;
}

static bool find_role(const Label *label, Meaning *meaning)
{
    char phrase[128];
    Label timeless = *label;
    const double seconds = take_unit(&timeless, true);
    join(&timeless, " ", ' ', phrase, sizeof phrase);
    if (is_among(FIELD_PHRASES[FIELD_TIME], phrase) || (seconds > 0 && !*phrase) ||
        string_starts(phrase, "pdh csv")) {
        meaning->role = FIELD_TIME;
        meaning->scale = seconds;
        meaning->is_elapsed = has_any(label, " elapsed etime etimes uptime runtime ");
        return true;
    }
    join(label, " ", ' ', phrase, sizeof phrase);
    for (FieldKind role = FIELD_STEP; role < FIELD_IGNORED; role++)
        if (is_among(FIELD_PHRASES[role], phrase))
            meaning->role = role;
    if (string_starts(phrase, "after n ") || string_starts(phrase, "iteration "))
        meaning->role =
            has_any(label, " time ") || has_any(label, MEMORY) ? FIELD_NONE : FIELD_STEP;
    return meaning->role != FIELD_NONE;
}

static bool find_known(const Label *label, Meaning *meaning)
{
    char phrase[128];
    join(label, " memory mem usage size current process proc app ", ' ', phrase, sizeof phrase);
    const bool of_memory = meaning->scale > 0 || has_any(label, " memory mem ");
    if (strcmp(phrase, "cpu") == 0 && of_memory)
        return false;
    if (has_any(label, " vram ") && !has_any(label, NOT_USE) && !has_any(label, FREE) &&
        !has_any(label, " total peak max "))
        snprintf(phrase, sizeof phrase, "vram");
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        if (is_among(KNOWN[i].phrases, phrase)) {
            snprintf(meaning->series, sizeof meaning->series, "%s", KNOWN[i].series);
            meaning->usual_scale = KNOWN[i].usual_scale;
            return true;
        }
    }
    return false;
}

static void add_suffix(Meaning *meaning, const char *suffix)
{
    const size_t length = strlen(meaning->series);
    snprintf(meaning->series + length, sizeof meaning->series - length, "%s", suffix);
}

/* "leak RSS" is a label, and a "memory leak" is a change. A heap's total is its size now, and a
 * machine's is its limit. "Total allocated" and "max memory" may be either, so the user is asked.
 */
static bool is_change_or_limit(const Label *label)
{
    if (has_any(label, NOT_USE) || !strcmp(last_word(label), "leak"))
        return true;
    if (has_any(label, " rss pss used usage alloc ") || has_any(label, FREE))
        return false;
    return (has_any(label, " total ") && !has_any(label, " heap gc get ")) ||
           (has_any(label, " max maximum ") && has_any(label, " heap memory ") &&
            !has_any(label, " allocated reserved cached "));
}

/* Any other word makes a cache or buffers the program's own, and so memory in use. */
static MemoryUse use_of(const Label *label)
{
    const bool is_storage =
        has_any(label, STORAGE) && (!has_any(label, SURELY_MEMORY) || has_any(label, " sd flash "));
    if (is_storage || (has_any(label, FREE) && has_any(label, " swap ")))
        return USE_ASIDE;
    if (has_any(label, FREE) && !has_any(label, " list lists ")) /* which a program holds */
        return USE_FREE;
    char others[64];
    join(label,
         " cache cached buff buffers inactive active file page rss mem memory size used total "
         "system os node container ",
         ' ', others, sizeof others);
    return !*others && has_any(label, " cache cached buff buffers inactive file ") ? USE_CACHE
                                                                                   : USE_MEMORY;
}

static FieldKind name_series(Label *label, bool in_table, bool counts_bytes, Meaning *meaning)
{
    const bool cumulative = label->count > 1 && !strcmp(last_word(label), "total") &&
                            strstr(meaning->label, "_total") && !has_any(label, MEMORY);
    if (cumulative || counts_bytes || has_any(label, " cumulative ")) {
        join(label, " total cumulative ", '_', meaning->series, sizeof meaning->series - 16);
        add_suffix(meaning,
                   meaning->scale > 0 || has_any(label, MEMORY) ? "_bytes_total" : "_total");
        return FIELD_SERIES;
    }
    if (has_any(label, " limit "))
        return FIELD_NOT_USE;
    /* TensorFlow.js calls its tensors' memory just numBytes. */
    const bool is_size = meaning->scale > 0 && (in_table || has_any(label, " num "));
    if (!has_any(label, MEMORY) && !has_any(label, " free avail available buff ") && !is_size)
        return FIELD_NONE;
    if (meaning->scale <= 0 && has_any(label, " cpu disk time count num hits ") &&
        !has_any(label, " memory mem "))
        return FIELD_NONE;
    if (is_change_or_limit(label))
        return FIELD_NOT_USE;
    meaning->use = use_of(label);
    join(label, " current ", '_', meaning->series, sizeof meaning->series - 16);
    add_suffix(meaning, meaning->series[0] ? "_bytes" : "memory_bytes");
    return FIELD_SERIES;
}

/* "usage / limit" heads "82MiB / 7GiB", but "memory / MB" gives its unit. */
static Label first_label_in(const char *text, size_t length)
{
    const char *per = memmem(text, length, " / ", 3);
    if (!per)
        return words_in(text, length);
    const Label rest = words_in(per, length - (size_t)(per - text));
    const bool is_unit = rest.count == 1 && units_size_named(rest.words[0]) > 0;
    return words_in(text, is_unit ? length : (size_t)(per - text));
}

/* The last noun says what a number is: "retry rate" is a rate, and "retry rate table" is not. */
static void mark_harmless(const Label *label, Meaning *meaning)
{
    size_t count = label->count;
    while (count > 1 && (is_among(MODIFIERS, label->words[count - 1]) ||
                         isdigit((unsigned char)*label->words[count - 1])))
        count--;
    const char *noun = count && !has_any(label, HOLDERS) ? label->words[count - 1] : "";
    meaning->is_progress = meaning->scale <= 0 && is_among(PROGRESS, noun);
    if (meaning->role == FIELD_SERIES && !meaning_is_size(meaning))
        meaning->is_harmless = true;
    else if (meaning->use == USE_CACHE)
        meaning->is_harmless = has_any(label, " page file buff buffers ");
    else
        meaning->is_harmless = meaning->use == USE_FREE || is_among(STORAGE, noun) ||
                               is_among(TRAFFIC, noun) ||
                               (is_among(FREE, noun) && has_any(label, STORAGE));
}

Meaning meaning_of(const char *text, size_t length, LabelPlace place)
{
    const bool trim = place != LABEL_HEADING;
    Meaning meaning = {.role = FIELD_NONE};
    Label label = first_label_in(text, length);
    char *clean = string_clean(text, MIN_OF(length, sizeof meaning.label - 4));
    snprintf(meaning.label, sizeof meaning.label, "%s", clean);
    free(clean);
    if (!trim && find_role(&label, &meaning))
        return meaning;

    /* Windows' Private Bytes is commit, not private. */
    const bool windows =
        strcasestr(meaning.label, "private bytes") || strcasestr(meaning.label, "privatebytes");
    meaning.scale = take_unit(&label, false);
    const Label whole = label;
    if (trim) {
        trim_start(&label);
        join(&label, " ", ' ', meaning.label, sizeof meaning.label);
        const Label last = words_in(last_word(&whole), strlen(last_word(&whole)));
        if (place == LABEL_IN_TEXT && meaning.scale <= 0 && last.count &&
            find_role(&last, &meaning))
            return meaning;
    }
    meaning.role =
        find_known(&label, &meaning)
            ? FIELD_SERIES
            : name_series(&label, !trim,
                          memmem(text, length, "_bytes_total", strlen("_bytes_total")) != NULL,
                          &meaning);
    if (!meaning.role && place == LABEL_OF_SIZE &&
        (is_change_or_limit(&label) || has_any(&label, STORAGE)))
        meaning.role = FIELD_NOT_USE;
    meaning.is_vague =
        label.count == 1 && (has_any(&label, " used usage ") || has_any(&label, FREE));
    mark_harmless(&whole, &meaning);
    if (windows && meaning.role == FIELD_SERIES)
        snprintf(meaning.series, sizeof meaning.series, "commit");
    return meaning;
}

Meaning meaning_of_series(const char *name)
{
    const Meaning by_words = meaning_of(name, strlen(name), LABEL_HEADING);
    Meaning meaning = {FIELD_SERIES, .scale = 1};
    snprintf(meaning.series, sizeof meaning.series, "%s", name);
    snprintf(meaning.label, sizeof meaning.label, "%s", name);
    if (string_ends(name, "_bytes") && (by_words.use == USE_FREE || by_words.use == USE_CACHE))
        meaning.use = by_words.use;
    if (string_equal(name, "heap_with_garbage_bytes"))
        meaning.use = USE_GARBAGE;
    if (string_equal(name, "sar_used_bytes"))
        meaning.use = USE_MAY_HAVE_CACHE;
    return meaning;
}

void meaning_force_memory(Meaning *meaning, bool has_unit)
{
    meaning->use = meaning->use == USE_FREE ? USE_FREE : USE_MEMORY;
    if (meaning->role == FIELD_SERIES && series_kind_of(meaning->series).role == ROLE_DECIDES)
        return;
    Label label = words_in(meaning->label, strlen(meaning->label));
    const double scale = take_unit(&label, false);
    meaning->scale = meaning->role > FIELD_NOT_USE || meaning->scale <= 0 ? scale : meaning->scale;
    meaning->role = FIELD_SERIES;
    join(&label, " ", '_', meaning->series, sizeof meaning->series - 16);
    meaning->is_count =
        !has_unit && meaning->scale <= 0 && !has_any(&label, MEMORY) &&
        (string_ends(meaning->series, "s") || has_any(&label, " count num len length depth "));
    if (!meaning->is_count)
        add_suffix(meaning, meaning->series[0] ? "_bytes" : "memory_bytes");
}

bool meaning_is_of_storage(const char *text, size_t length)
{
    const Label label = words_in(text, length);
    for (size_t i = label.count; i-- > 0 && !is_among(SURELY_MEMORY, label.words[i]);)
        if (is_among(STORAGE, label.words[i]))
            return true;
    return false;
}

bool meaning_is_size(const Meaning *meaning)
{
    const SeriesKind kind = series_kind_of(meaning->series);
    return kind.unit == UNIT_BYTES && kind.role != ROLE_COUNTS;
}

bool meaning_is_judged(const Meaning *meaning)
{
    return meaning->role == FIELD_SERIES && meaning->use < USE_COLLECTIONS &&
           (meaning->is_count || role_is_judged(series_kind_of(meaning->series).role));
}

enum { REMEMBERED = 1024 };

struct MeaningMemo {
    struct {
        char text[MEANING_LONGEST_LABEL + 1];
        LabelPlace place;
        Meaning meaning;
    } slots[REMEMBERED];
};

MeaningMemo *meaning_memo_new(void)
{
    return memory_new(1, sizeof(MeaningMemo));
}

const Meaning *meaning_recall(MeaningMemo *memo, const char *label, size_t length, LabelPlace place)
{
    length = MIN_OF(length, (size_t)MEANING_LONGEST_LABEL);
    size_t hash = place;
    for (size_t i = 0; i < length; i++)
        hash = hash * 31 + (unsigned char)label[i];
    __typeof__(*memo->slots) *slot = &memo->slots[hash % REMEMBERED];
    if (strncmp(slot->text, label, length) != 0 || slot->text[length] || slot->place != place) {
        snprintf(slot->text, sizeof slot->text, "%.*s", (int)length, label);
        slot->place = place;
        slot->meaning = meaning_of(label, length, place);
    }
    return &slot->meaning;
}
