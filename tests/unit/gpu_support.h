/* What the tests of the kernels share: a validated device, queries and texts. */
#pragma once

#include "tests/unit/support.h"

#include "tests/unit/gpu_rig.h"

/* Makes a validation error end a test with a signal. Returns whether there is a device; in CI,
 * having none ends the program as failed. */
bool gpu_prepare_tests(void);

/* The same, and makes a suite with one case to add tests to. With no device, all is skipped. */
Suite *gpu_suite(const char *name, TCase **tests);

/* UTF-8 lines that end in LF or CR LF. */
struct query_options default_options(void);

/* PATTERNS holds one a line. */
struct query *make_query(struct query_options options, enum syntax syntax, const char *patterns);

/* Appends COUNT words drawn from WORDS, which ends with NULL. */
void append_random(struct buffer *text, uint64_t *seed, const char *const *words, size_t count);
void append_repeated(struct buffer *text, const char *word, size_t count);
