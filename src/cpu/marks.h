/* The lines of a text that were selected so far, in any order: a bitmap of their terminators. */
#pragma once

#include "cpu/simd.h"

struct marks {
    uint64_t *words; /* all zeros between texts */
    size_t word_count;
    size_t count;
};

static inline void marks_add(struct marks *marks, size_t end)
{
    uint64_t bit = UINT64_C(1) << end % WORD_BITS;
    marks->count += !(marks->words[end / WORD_BITS] & bit);
    marks->words[end / WORD_BITS] |= bit;
}

/* The offset of the terminator of the line of TEXT that holds offset AT. */
static inline size_t line_end_at(struct span text, size_t at, uint8_t terminator)
{
    return (size_t)((const uint8_t *)memchr(text.data + at, terminator, text.size - at) -
                    text.data);
}

/* The offset at which that line starts. */
static inline size_t line_start_at(struct span text, size_t at, uint8_t terminator)
{
    const uint8_t *before = memrchr(text.data, terminator, at);
    return before ? (size_t)(before - text.data) + 1 : 0;
}
