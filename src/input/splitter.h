/* Cuts a stream into chunks of whole lines.
 *
 * Bytes are read into the buffer that the chunk will have: only what follows its last line, and the
 * window, are copied. */
#pragma once

#include "input/stream.h"
#include "input/text.h"

struct splitter {
    const struct reader_options *options;
    struct stream *stream;
    struct text text;
    struct buffer bytes; /* the last bytes read, which end at READ_TO */
    uint64_t read_to;
    uint64_t offset;      /* of the next chunk */
    uint64_t searched_to; /* from OFFSET to here there is no terminator */
    uint64_t lingered_to; /* the writer has had its time to follow up the bytes before this */
};

/* Starts on STREAM, whose first bytes the splitter's buffer already holds. */
void splitter_begin(struct splitter *splitter, struct stream *stream);

/* Starts on the line at OFFSET of a STREAM that seeks, whose start TEXT describes. */
void splitter_resume(struct splitter *splitter, struct stream *stream, struct text text,
                     uint64_t offset);

/* As reader_read_next, but leaves the chunk's source, stored size and ends_input unset. */
bool splitter_next(struct splitter *splitter, struct buffer *spill, struct chunk *chunk);

/* Borrows SPILL's memory if the splitter has none, so that a small source allocates nothing. */
void splitter_borrow(struct splitter *splitter, struct buffer *spill);
