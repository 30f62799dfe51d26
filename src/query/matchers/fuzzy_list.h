/* Finds the strings of a list with a few characters inserted, dropped or changed.
 *
 * An automaton for a long list would have too many states. But if a string is cut into one more
 * piece than there are errors, every match holds one of the pieces intact. So a table selects the
 * lines that hold a piece, and this matcher measures the edit distance on both sides of each. */
#pragma once

#include "pattern/automata/literals.h"
#include "pattern/syntax/parse.h"
#include "query/matchers/matcher.h"

enum { FUZZY_ERRORS_MOST = 3 };

/* Every string of STRINGS has more than ERRORS symbols. Adds their pieces to PIECES, which folds as
 * STRINGS does. */
bool fuzzy_list_create(const struct literal_list *strings, unsigned errors, enum boundary boundary,
                       struct literal_list *pieces, struct matcher *matcher, struct error *error);

/* Finds those matches of MATCHER, which fuzzy_list_create made, that have at most ERRORS. It
 * borrows MATCHER's index. */
struct matcher fuzzy_list_restrict(struct matcher matcher, unsigned errors);
