/* What the tests of the kernels share: a validated device, and batches checked against the CPU. */
#pragma once

#include "tests/unit/support.h"

#include "base/intern.h"
#include "cpu/searcher.h"
#include "gpu/gpu.h"

/* Makes a suite with one case to add tests to. A validation error ends a test with a signal. With
 * no device, this ends the program: as skipped, or as failed in CI. */
Suite *gpu_suite(const char *name, TCase **tests);

/* UTF-8 lines that end in LF or CR LF. */
struct query_options default_options(void);

/* PATTERNS holds one a line. */
struct query *make_query(struct query_options options, enum syntax syntax, const char *patterns);

/* Appends COUNT words drawn from WORDS, which ends with NULL. */
void append_random(struct buffer *text, uint64_t *seed, const char *const *words, size_t count);
void append_repeated(struct buffer *text, const char *word, size_t count);

struct tally {
    struct intern keys;
    LIST_OF(uint64_t) counts;
    size_t additions;
};

/* A query on a device. */
struct rig {
    struct query *query;
    struct searcher *searcher;
    enum gpu_task task;
    struct gpu *gpu;
    struct gpu_batch *batch;
    uint64_t seed;
    bool cold;        /* leave the tables as they are before a run */
    size_t alignment; /* if not 0, a run has one segment, this far into the batch */

    /* What the device made of the last run. */
    size_t lines, selected, undecided, matches;
    struct tally tally;
};

/* Takes over QUERY. */
struct rig rig_open(struct query *query, enum gpu_task task, size_t capacity);
void rig_close(struct rig *rig);

/* Runs TEXT as segments of random sizes, with junk between them. Fails unless everything that the
 * device says is what the CPU says. */
void rig_run(struct rig *rig, struct span text);

/* The same, and the device must decide every line. */
void rig_decide(struct rig *rig, struct span text);

uint64_t tally_count(const struct tally *tally, struct span key);
