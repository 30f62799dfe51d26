/* Finds a run that every match must contain: so many bytes in a row, all from one set. */
#pragma once

#include "pattern/byte_set.h"
#include "pattern/nfa.h"

enum { RUN_LONGEST = 64 };

struct byte_run {
    struct byte_set bytes; /* holds all the bytes beyond ASCII, or none */
    size_t length;         /* at least 1 */
    bool confines;         /* a match has no byte outside its run */
};

/* The run of any string in LITERALS. Its length may be 0. */
struct byte_run run_of_literals(const struct literal_list *literals);

/* Fills RUN for the main patterns. Returns false if text would be full of such runs. */
bool run_extract(const struct nfa_source *source, struct byte_run *run);
