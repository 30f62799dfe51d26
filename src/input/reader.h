/* Splits one entry into chunks of whole lines, unpacking and decoding it on the way.
 *
 * The chunks are, in order: the ranges, which any threads may read at once and more than once,
 * then the rest, which one thread at a time reads, even while others read ranges. A line belongs to
 * the chunk in which it starts. Failures arrive as chunks. */
#pragma once

#include <sys/types.h>

#include "input/chunk.h"
#include "input/entry.h"

enum binary_rule {
    BINARY_NEVER,     /* NUL is a byte like any other, and nothing is skipped */
    BINARY_EARLY_NUL, /* a NUL in the first 8 KiB after any leading NULs, from its line on */
    BINARY_GNU,       /* from the start of the 96 KiB block that holds the first NUL */
};

enum archive_rule { ARCHIVES_NEVER, ARCHIVES_NAMED, ARCHIVES_ALWAYS };

struct reader_options {
    size_t chunk_size; /* about this many bytes a chunk; at least 1 */
    size_t window;     /* bytes wanted on each side of a chunk, where the source has them */
    uint8_t terminator;
    enum binary_rule binary;
    enum archive_rule archives;
    bool decompress;
    bool skip_packed;  /* a compressed file or an archive reads as empty: -I */
    bool decode_marks; /* skip a UTF-8 mark, which offsets still count; convert marked UTF-16 */
    bool skip_devices; /* a named device, FIFO or socket reads as empty */
    /* What cannot be unpacked comes again as stored, in a source that ends with a warning. */
    bool fall_back_to_stored;
    /* Reading this file fails with "input file is also the output". An inode of 0 is none. */
    dev_t output_device;
    ino_t output_inode;
};

enum { READER_CHUNK_SIZE = 288 << 10 };

struct reader;

/* Never fails and never waits for a writer. Offsets count from a
 * descriptor's current offset, which a regular file's reader moves to the end at once, and again
 * when it finds that the file has grown. */
struct reader *reader_open(struct entry *entry, const struct reader_options *options);

/* Chunks and sources outlive their reader. It may be closed before its end: the source that has
 * not ended goes with it, so release that source's chunks first. */
void reader_close(struct reader *reader);

size_t reader_range_count(const struct reader *reader);

/* The source of the ranges, if there are any. Its last chunk comes from reader_read_next. */
struct source *reader_range_source(const struct reader *reader);

/* The stored bytes that the reader expects to read, or OFFSET_NONE for a pipe. */
uint64_t reader_stored_size(const struct reader *reader);

/* The chunk's bytes go to SPILL, which the reader may overwrite, grow, or swap for a buffer of its
 * own. */
void reader_read_range(struct reader *reader, size_t index, struct buffer *spill,
                       struct chunk *chunk);

/* Reads the next chunk after the ranges into SPILL, likewise. A live stream
 * gives the whole lines that have arrived. If there is none, this returns false at once: poll
 * reader_descriptor and call again. It does wait for the lines' window, and inside an archive it
 * blocks. Do not call it after the chunk that ends the input. */
bool reader_read_next(struct reader *reader, struct buffer *spill, struct chunk *chunk);

int reader_descriptor(const struct reader *reader);

/* Appends all the text of ENTRY, such as a file of patterns, to TEXT, and waits for it if need be.
 * Every line gets a terminator. ERROR begins with the name. */
bool reader_read_all(struct entry *entry, const struct reader_options *options, struct buffer *text,
                     struct error *error);
