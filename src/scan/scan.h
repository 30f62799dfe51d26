/* Runs a query over many inputs on all back ends, and delivers the results in input order.
 *
 * Each chunk passes four stages of a consumer: digest (parallel), sequence (serial, in order),
 * format (parallel) and write (serial, in order). Results are the same for every back end, thread
 * count and chunk size. */
#pragma once

#include "gpu/wanted_text.h"
#include "input/reader.h"
#include "query/searcher.h"
#include "scan/engine.h"

/* What a device may count by itself. The lines that it counted are in selected_count, but not in
 * the selection's list. It never counts in a chunk that knows of binary lines. */
enum scan_tally {
    TALLY_NONE,
    TALLY_SPANS,    /* calls count_span for the -o spans */
    TALLY_PATTERNS, /* calls count_pattern once for each line and pattern that matches it */
};

/* Live counts, which any thread may read. */
struct scan_progress {
    _Atomic uint64_t read_bytes;     /* stored bytes that were read */
    _Atomic uint64_t expected_bytes; /* stored bytes of the files opened so far */
};

struct scan_options {
    struct reader_options input; /* a chunk_size of 0 means the default */
    enum detail detail;
    size_t selected_most; /* unless 0, a chunk's later selected lines may be left out */
    bool count_lines;     /* set the selection's line_count, whatever the detail */
    /* A small file from a folder that is sound text, and gets no digest, may be left out of the
     * later stages. Some still pass them, so that time can be told there. The lines of a whole
     * source in which none is selected may go uncounted. */
    bool omits_undigested;
    /* Files from folders are regular ones, and no stage keeps a descriptor that it opens. So some
     * threads may have descriptor tables of their own: see isolation.h. */
    bool may_isolate;
    enum scan_tally tally;
    struct wanted_text wanted;
    struct scan_progress *progress; /* may be NULL */
};

/* One thread of the scan. */
struct scan_worker {
    struct searcher *searcher;
    void *scratch; /* the consumer's, NULL at first; it comes back through release_scratch */
};

/* A chunk on its way through the stages. */
struct piece {
    struct chunk chunk; /* its text can be read only during digest, but keeps its size */
    void *digest;       /* the consumer's */
    size_t weight;      /* the bytes that DIGEST holds; digest and format set it, to bound memory */
};

enum scan_step {
    SCAN_CONTINUE,
    SCAN_SKIP_SOURCE, /* of this source's later pieces, only the last goes on, emptied */
    SCAN_STOP,        /* this piece is still formatted and written; nothing after it is */
};

struct scan_consumer {
    void *context;

    /* Gives the next input, or returns false. Serial; it may run ahead of every other stage. */
    bool (*next_entry)(void *context, struct entry *entry);

    /* Copies from the chunk what later stages need. It may set the chunk's problem, and abandon its
     * source if no piece of it can matter any more, earlier ones included. It is not called for an
     * empty chunk, whose digest is NULL. */
    void (*digest)(void *context, struct scan_worker *worker, struct piece *piece,
                   const struct selection *selection);

    /* A chunk with a problem skips the rest of its source. Sequence may run while write does. */
    enum scan_step (*sequence)(void *context, struct piece *piece);

    /* Called for pieces with a digest. May be NULL. */
    void (*format)(void *context, struct scan_worker *worker, struct piece *piece);

    /* Returns false to stop the scan. */
    bool (*write)(void *context, struct piece *piece);

    /* Frees a digest, whether it was written or discarded. Parallel. */
    void (*release)(void *context, void *digest);

    /* Called once for each worker with a scratch, at the end. Serial. May be NULL. */
    void (*release_scratch)(void *context, void *scratch);

    /* All that has arrived is written, and the scan needs more from DESCRIPTOR: flush, then block
     * until it is readable. Returns false to stop the scan. If NULL, the scan polls. */
    bool (*wait)(void *context, int descriptor);

    /* See enum scan_tally. Parallel. */
    void (*count_span)(void *context, struct scan_worker *worker, struct span text, uint64_t count);
    void (*count_pattern)(void *context, struct scan_worker *worker, uint32_t id);
};

struct scan_stats {
    char device[256];                    /* empty if none was used */
    struct error reason;                 /* why the back end was chosen */
    uint64_t gpu_bytes, cpu_bytes;       /* of the lines that each decided */
    uint64_t gpu_decoded_bytes;          /* of text that the device decompressed */
    uint64_t gpu_lines, undecided_lines; /* sent to the device, and left to the CPU by it */
    size_t table_bytes;
    unsigned threads;
    double gpu_start_seconds, scan_seconds;
};

/* Returns false if the scan itself failed, as when --backend=gpu has no device. Failures of single
 * inputs reach the consumer instead. */
bool engine_scan(struct engine *engine, struct query *query, const struct scan_options *options,
                 const struct scan_consumer *consumer, struct scan_stats *stats,
                 struct error *error);

/* What both programs' command lines share. */

/* Applies VKGREP_CHUNK_SIZE. */
bool scan_options_from_environment(struct scan_options *options, struct error *error);

/* Appends the "name: value" lines of --stats. */
void scan_describe(const struct scan_stats *stats, struct buffer *text);
