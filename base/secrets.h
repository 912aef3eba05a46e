/* Keeps credentials out of what is stored, and so out of every report and upload. */
#pragma once

#include "base/pairs.h"
#include "base/text.h"

/* The values that are known to be secret. Starts as {0}. */
typedef struct {
    Strings values;
} Secrets;

/* From NAME=VALUE strings, ending with NULL: the values whose names suggest a secret. */
void secrets_learn_variables(Secrets *secrets, const char *const *variables);
void secrets_learn(Secrets *secrets, const char *value); /* which may be NULL */
void secrets_learn_pairs(Secrets *secrets, const Pairs *pairs);
void secrets_free(Secrets *secrets);

/* Replaces with "[redacted]": the known values, the credentials in a URL, the path of a chat's
 * webhook, and the value in `--token X`, `password=X`, `Authorization: X`, `"password": "X"`,
 * `-u user:X` or `mysql -pX`. `*text` may be NULL. */
void secrets_redact(const Secrets *secrets, char **text);
/* The same for lines that may have been cut short in the middle of a known value. */
void secrets_redact_output(const Secrets *secrets, char **text);
/* The same for each value, and the whole of one whose key suggests a secret. */
void secrets_redact_pairs(const Secrets *secrets, Pairs *pairs);
Strings secrets_redact_words(const Secrets *secrets, const Strings *words); /* of a command */
/* A command line for a POSIX shell. Its words are redacted before they are quoted, and what they
 * give away is learned. The caller frees it. */
char *secrets_quote_command(Secrets *secrets, const Strings *words);

void secrets_mask(char **text, const char *secret);
