#include "cpu/simd.h"
#include "cpu/vector.h"

#ifndef SIMD_ROUTINES
#define SIMD_ROUTINES simd_baseline
#endif

/* The kind and the count are constants in each copy of the loop. */
#define SPECIALIZED static inline __attribute__((always_inline))

struct loaded_probes {
    vector low[PROBES_MOST], high[PROBES_MOST];
    size_t offsets[PROBES_MOST];
    uint8_t values[PROBES_MOST], blind[PROBES_MOST], top_bit;
};

/* Stores to the bitmap could alias PROBES, so the loop works on a copy. */
SPECIALIZED struct loaded_probes load_probes(const struct probes *probes, size_t count)
{
    struct loaded_probes loaded = {.top_bit = probes->beyond_ascii ? 0x80 : 0};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        loaded.low[i] = vector_table(probes->low[i]);
        loaded.high[i] = vector_table(probes->high[i]);
        loaded.offsets[i] = probes->offsets[i];
        loaded.values[i] = probes->values[i];
        loaded.blind[i] = probes->blind[i];
    }
    return loaded;
}

SPECIALIZED vector buckets_of(const struct loaded_probes *probes, size_t index, vector bytes)
{
    return vector_look_up(probes->low[index], bytes & 15) &
           vector_look_up(probes->high[index], bytes >> 4);
}

/* Not zero where the fourth byte breaks Unicode's table of well-formed sequences. */
SPECIALIZED vector utf8_faults(const uint8_t *text)
{
    vector third_last = vector_load(text);
    vector second_last = vector_load(text + 1);
    vector last = vector_load(text + 2);
    vector byte = vector_load(text + 3);
    vector expected = (vector)((last >= 0xC0) | (second_last >= 0xE0) | (third_last >= 0xF0));
    return (expected ^ (vector)((byte & 0xC0) == 0x80)) |
           (vector)(((byte & 0xFE) == 0xC0) | (byte > 0xF4) | ((last == 0xE0) & (byte < 0xA0)) |
                    ((last == 0xED) & (byte > 0x9F)) | ((last == 0xF0) & (byte < 0x90)) |
                    ((last == 0xF4) & (byte > 0x8F)));
}

SPECIALIZED uint64_t probe_word(const struct loaded_probes *probes, enum probe_kind kind,
                                size_t count, const uint8_t *text)
{
    uint64_t zeros = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < WORD_BITS; at += VECTOR_SIZE) {
        vector first = vector_load(text + at + probes->offsets[0]);
        vector result;
        if (kind == PROBE_VALUES) {
            result = (first | probes->blind[0]) ^ probes->values[0];
#pragma GCC unroll 4
            for (size_t i = 1; i < count; i++)
                result |= (vector_load(text + at + probes->offsets[i]) | probes->blind[i]) ^
                          probes->values[i];
        } else if (kind == PROBE_ILL_FORMED) {
            vector top_bits = (first | vector_load(text + at + 3)) & 0x80;
            bool ascii = vector_zeros(top_bits) == UINT64_MAX >> (WORD_BITS - VECTOR_SIZE);
            result = ascii ? top_bits : utf8_faults(text + at);
        } else {
            result = buckets_of(probes, 0, first);
            if (kind == PROBE_CLASS)
                result |= first & probes->top_bit;
#pragma GCC unroll 4
            for (size_t i = 1; i < count; i++)
                result &= buckets_of(probes, i, vector_load(text + at + probes->offsets[i]));
        }
        zeros |= vector_zeros(result) << at;
    }
    return kind == PROBE_VALUES ? zeros : ~zeros;
}

SPECIALIZED bool probe_words(const struct probes *planned, enum probe_kind kind, size_t count,
                             struct span text, size_t size, uint64_t *restrict words)
{
    const struct loaded_probes probes = load_probes(planned, count);
    size_t inside = text.size > PROBE_REACH ? size_min(size, text.size - PROBE_REACH) : 0;
    uint64_t any = 0;
    size_t word = 0;
    for (; word < inside / WORD_BITS; word++)
        any |= words[word] = probe_word(&probes, kind, count, text.data + word * WORD_BITS);
    for (size_t at = word * WORD_BITS; at < size; at += WORD_BITS) {
        uint8_t padded[WORD_BITS + PROBE_REACH] = {0};
        memcpy(padded, text.data + at, size_min(sizeof padded, text.size - at));
        uint64_t wanted = UINT64_MAX >> (WORD_BITS - size_min(size - at, WORD_BITS));
        any |= words[word++] = probe_word(&probes, kind, count, padded) & wanted;
    }
    return any != 0;
}

static bool probe(const struct probes *probes, struct span text, size_t size, uint64_t *words)
{
    switch (probes->kind) {
    case PROBE_VALUES:
        return probes->count == 2 ? probe_words(probes, PROBE_VALUES, 2, text, size, words)
                                  : probe_words(probes, PROBE_VALUES, 3, text, size, words);
    case PROBE_CLASS:
        return probe_words(probes, PROBE_CLASS, 1, text, size, words);
    case PROBE_ILL_FORMED:
        return probe_words(probes, PROBE_ILL_FORMED, 1, text, size, words);
    default:
        return probes->count == 3 ? probe_words(probes, PROBE_BUCKETS, 3, text, size, words)
                                  : probe_words(probes, PROBE_BUCKETS, 4, text, size, words);
    }
}

/* Each round doubles the length that a set bit vouches for. WORD is a number or a vector. */
#define SHORTEN_RUNS(word, next_word, length)                                                      \
    for (size_t known = 1, shift; known < (length); known += shift) {                              \
        shift = size_min(known, (length)-known);                                                   \
        (word) &= (word) >> shift | (next_word) << (WORD_BITS - shift);                            \
        (next_word) &= (next_word) >> shift;                                                       \
    }

static void find_runs(const uint64_t *members, size_t word_count, size_t length, uint64_t *starts)
{
    typedef uint64_t words __attribute__((vector_size(VECTOR_SIZE)));
    size_t at = 0;
    for (; at + sizeof(words) / sizeof *members <= word_count;
         at += sizeof(words) / sizeof *members) {
        words these = (words)vector_load((const uint8_t *)(members + at));
        words next = (words)vector_load((const uint8_t *)(members + at + 1));
        SHORTEN_RUNS(these, next, length)
        memcpy(starts + at, &these, sizeof these);
    }
    for (; at < word_count; at++) {
        uint64_t next = members[at + 1];
        starts[at] = members[at];
        SHORTEN_RUNS(starts[at], next, length)
    }
}

/* The word of the bitmap of BYTE in TEXT that starts at offset AT. */
SPECIALIZED uint64_t equal_word(struct span text, size_t at, uint8_t byte)
{
    uint8_t padded[WORD_BITS];
    const uint8_t *bytes = text.data + at;
    if (__builtin_expect(text.size - at < WORD_BITS, 0)) {
        memset(padded, ~byte, sizeof padded);
        bytes = memcpy(padded, bytes, text.size - at);
    }
    uint64_t word = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < WORD_BITS; i += VECTOR_SIZE)
        word |= vector_zeros(vector_load(bytes + i) ^ byte) << i;
    return word;
}

static size_t count(struct span text, uint8_t byte)
{
    enum { STEP = 4 * VECTOR_SIZE, STEPS_MOST = UINT8_MAX / 4 };
    size_t total = 0;
    size_t at = 0;
    while (text.size - at >= STEP) {
        vector sums = {0};
        for (size_t left = size_min((text.size - at) / STEP, STEPS_MOST); left; left--) {
#pragma GCC unroll 4
            for (size_t i = 0; i < 4; i++, at += VECTOR_SIZE)
                sums -= (vector)(vector_load(text.data + at) == byte);
        }
        for (size_t i = 0; i < VECTOR_SIZE; i++)
            total += sums[i];
    }
    for (; at < text.size; at += WORD_BITS)
        total += (size_t)__builtin_popcountll(equal_word(text, at, byte));
    return total;
}

static size_t list_lines(struct span text, uint8_t terminator, const uint64_t *marks, bool numbered,
                         struct line *lines)
{
    size_t line_count = 0;
    for (size_t at = 0; at < text.size; at += WORD_BITS) {
        uint64_t marked = marks[at / WORD_BITS];
        if (!marked && !numbered)
            continue;
        uint64_t ends = equal_word(text, at, terminator);
        for (; marked; marked &= marked - 1) {
            uint64_t earlier = ends & (marked - 1) & ~marked;
            size_t index = line_count + (size_t)__builtin_popcountll(earlier);
            size_t back = at;
            while (!earlier && back > 0)
                earlier = equal_word(text, back -= WORD_BITS, terminator);
            size_t start = earlier ? back + WORD_BITS - (size_t)__builtin_clzll(earlier) : 0;
            *lines++ = (struct line){start, at + lowest_bit(marked), index};
        }
        line_count += (size_t)__builtin_popcountll(ends);
    }
    return line_count;
}

static void send(uint8_t *to, struct span text)
{
    size_t at = size_min(-(uintptr_t)to % VECTOR_SIZE, text.size);
    memcpy(to, text.data, at);
    for (; text.size - at >= VECTOR_SIZE; at += VECTOR_SIZE)
        vector_stream(to + at, vector_load(text.data + at));
    memcpy(to + at, text.data + at, text.size - at);
    vector_finish_streams();
}

extern const struct simd_routines SIMD_ROUTINES;
const struct simd_routines SIMD_ROUTINES = {probe, find_runs, count, list_lines, send};
