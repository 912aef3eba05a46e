#include "reports/documents/markup.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "reports/text/words.h"

static void add_escaped(Text *out, const char *text)
{
    char *clean = string_clean(text, strlen(text));
    for (const char *c = clean; *c; c++) {
        const size_t plain = strcspn(c, "<>&\"'\n\t");
        text_add_bytes(out, c, plain);
        if (!*(c += plain))
            break;
        const char *entity = *c == '<' ? "&lt;" : *c == '>' ? "&gt;" : *c == '&' ? "&amp;" : NULL;
        if (entity)
            text_add(out, entity);
        else /* an attribute would turn a line break or a tab into a space */
            text_printf(out, "&#%d;", *c);
    }
    free(clean);
}

void markup_add(Text *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (format[0] == '%' && (format[1] == 's' || format[1] == 'r'))
            (*++format == 's' ? add_escaped : text_add)(out, va_arg(arguments, const char *));
        else
            text_add_char(out, *format);
    }
    va_end(arguments);
}

void markup_add_words(Text *out, const char *format, void (*write)(Text *, const Run *),
                      const Run *run)
{
    char *words = words_of(write, run);
    markup_add(out, format, words);
    free(words);
}
