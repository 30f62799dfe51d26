#include "cpu/bytes.h"

#include "base/utf8.h"
#include "cpu/simd.h"

enum { BLOCK_SIZE = 2048, LOOK_BACK = UTF8_LONGEST - 1 };

size_t bytes_count(struct span text, uint8_t byte)
{
    return simd_at(simd_best_level())->count(text, byte);
}

/* Returns the first ill-formed offset from AT, a character's start, or else one at or past END. */
static size_t decode_until(struct span text, size_t at, size_t end)
{
    uint32_t point = 0;
    for (size_t size = 1; at < end && size > 0; at += size)
        size = utf8_decode(text.data + at, text.size - at, &point);
    return at;
}

/* The first place whose probe fails, or the text's size. */
static size_t first_fault(struct span text)
{
    const struct simd_routines *simd = simd_at(simd_best_level());
    static const struct probes probes = {.kind = PROBE_ILL_FORMED};
    uint64_t words[BLOCK_SIZE / WORD_BITS];
    /* Blocks grow, so that frequent faults cost little. */
    for (size_t at = 0, size = 0; at < text.size; at += size) {
        size = size_min(size_min(at + WORD_BITS, BLOCK_SIZE), text.size - at);
        if (!simd->probe(&probes, span_slice(text, at, text.size), size, words))
            continue;
        size_t word = 0;
        while (!words[word])
            word++;
        return at + word * WORD_BITS + lowest_bit(words[word]);
    }
    return text.size;
}

size_t bytes_first_ill_formed(struct span text)
{
    /* A probe judges its fourth byte, so none judges the text's first three. */
    size_t head = size_min(LOOK_BACK, text.size);
    size_t at = decode_until(text, 0, head);
    if (at < head)
        return at;
    at = first_fault(text);
    while (at > 0 && at < text.size && utf8_is_continuation(text.data[at]))
        at--;
    return decode_until(text, at, text.size);
}
