/* The branches of a database's runs. */
#pragma once

#include "harness/store/store.h"

/* The runs of one branch or, with a baseline, of one pull request. {0} is the default branch, which
 * takes in the runs that have no branch. */
typedef struct {
    const char *branch, *baseline;
} Scope;

/* Whether it has the runs with this branch and baseline, either of which may be NULL. */
bool scope_covers(Scope scope, const Strings *default_branches, const char *branch,
                  const char *baseline);

/* Those that a CI service called its default; else main, master and trunk; else the branch with
 * the most runs. A pull request's runs do not count. */
bool store_list_default_branches(Store *store, Strings *branches, Error *error);

/* The run that was added last with this branch and baseline; else the last of all; else 0. */
bool store_find_last_added(Store *store, const char *branch, const char *baseline, int64_t *id,
                           Error *error);
