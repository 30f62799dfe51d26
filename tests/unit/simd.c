/* Compares the vector routines of each instruction set with plain loops. */
#include "tests/unit/support.h"

#include <stdlib.h>

#include "base/utf8.h"
#include "cpu/bytes.h"
#include "cpu/simd.h"

enum { TEXT_MOST = 700, WORDS = TEXT_MOST / WORD_BITS + 2, CASES = 3000 };

/* Allocated at its exact size, so that a sanitizer sees any read past it. */
static struct span draw_text(uint64_t *seed)
{
    static const uint8_t bytes[] = {'a',  'A',  '\n', 0,    0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF,
                                    0xC1, 0xC2, 0xE0, 0xE1, 0xED, 0xF0, 0xF1, 0xF4, 0xF5};
    size_t size = 1 + random_below(seed, TEXT_MOST);
    uint8_t *text = memory_allocate(size, 1);
    uint32_t rarity = 1U << random_below(seed, 9);
    for (size_t at = 0; at < size;) {
        uint8_t character[UTF8_LONGEST] = {bytes[random_below(seed, COUNT_OF(bytes))]};
        uint32_t point = random_below(seed, 1U << (6 + random_below(seed, 15)));
        size_t count = random_below(seed, rarity) ? utf8_encode(point, character) : 1;
        for (size_t i = 0; i < count && at < size; i++)
            text[at++] = character[i];
    }
    return span_make(text, size);
}

static bool has_bit(const uint64_t *words, size_t at)
{
    return words[at / WORD_BITS] >> at % WORD_BITS & 1;
}

static bool probe_plainly(const struct probes *probes, struct span text, size_t at)
{
    uint8_t buckets = 0xFF;
    for (size_t i = 0; i < probes->count; i++) {
        uint8_t byte = at + probes->offsets[i] < text.size ? text.data[at + probes->offsets[i]] : 0;
        if (probes->kind == PROBE_CLASS && probes->beyond_ascii && byte >= 0x80)
            return true;
        if (probes->kind == PROBE_VALUES)
            buckets &= (byte | probes->blind[i]) == probes->values[i];
        else
            buckets &= probes->low[i][byte % 16] & probes->high[i][byte / 16];
    }
    return buckets != 0;
}

static struct probes draw_probes(uint64_t *seed)
{
    struct probes probes = {.kind = random_below(seed, PROBE_ILL_FORMED),
                            .values = {'a', '\n', 0xBF},
                            .blind = {0x20, 0, 0x3F},
                            .beyond_ascii = random_below(seed, 2)};
    probes.count = probes.kind == PROBE_VALUES  ? 2 + random_below(seed, 2)
                   : probes.kind == PROBE_CLASS ? 1
                                                : 3 + random_below(seed, 2);
    for (size_t i = 0; i < PROBES_MOST; i++) {
        probes.offsets[i] = (uint8_t)random_below(seed, PROBE_REACH);
        for (size_t half = 0; half < 16; half++) {
            probes.low[i][half] = (uint8_t)random_below(seed, 256);
            probes.high[i][half] = (uint8_t)random_below(seed, 256);
        }
    }
    return probes;
}

START_TEST(probes_and_runs)
{
    const struct simd_routines *simd = simd_at((enum simd_level)_i);
    for (uint64_t number = 0, seed = 1; number < CASES; number++) {
        struct span text = draw_text(&seed);
        struct probes probes = draw_probes(&seed);
        size_t size = 1 + random_below(&seed, (uint32_t)text.size);
        uint64_t words[WORDS];
        uint64_t starts[WORDS];
        memset(words, 0xA5, sizeof words);
        bool any = simd->probe(&probes, text, size, words);
        words[words_for(size)] = 0;
        size_t length = 1 + random_below(&seed, 1U << random_below(&seed, 7));
        simd->find_runs(words, words_for(size), length, starts);
        bool found = false;
        for (size_t at = words_for(size) * WORD_BITS, run = 0; at-- > 0;) {
            bool wanted = at < size && probe_plainly(&probes, text, at);
            run = wanted ? run + 1 : 0;
            found |= wanted;
            if (has_bit(words, at) != wanted || has_bit(starts, at) != (run >= length))
                ck_abort_msg("case %d, offset %zu", (int)number, at);
        }
        ck_assert(any == found);
        free((void *)text.data);
    }
}
END_TEST

START_TEST(lines_are_counted_and_listed)
{
    for (uint64_t number = 0, seed = 2; number < CASES; number++) {
        struct span text = draw_text(&seed);
        uint64_t marks[WORDS] = {0};
        struct line wanted[TEXT_MOST];
        struct line listed[TEXT_MOST];
        size_t count = 0;
        struct line line = {0};
        for (; line.end < text.size; line.end++) {
            if (text.data[line.end] != '\n')
                continue;
            if (random_below(&seed, 2)) {
                marks[line.end / WORD_BITS] |= UINT64_C(1) << line.end % WORD_BITS;
                wanted[count++] = line;
            }
            line = (struct line){line.end + 1, line.end, line.index + 1};
        }
        ck_assert_uint_eq(simd_at((enum simd_level)_i)->count(text, '\n'), line.index);
        ck_assert_uint_eq(simd_at((enum simd_level)_i)->list_lines(text, '\n', marks, true, listed),
                          line.index);
        ck_assert(memcmp(listed, wanted, count * sizeof line) == 0);
        free((void *)text.data);
    }
}
END_TEST

START_TEST(a_count_does_not_wrap_in_its_lanes)
{
    static const uint8_t zeros[100000];
    ck_assert_uint_eq(simd_at((enum simd_level)_i)->count(span_make(zeros, sizeof zeros), 0),
                      sizeof zeros);
}
END_TEST

START_TEST(text_is_sent_to_any_alignment)
{
    for (uint64_t number = 0, seed = 4; number < CASES; number++) {
        struct span text = draw_text(&seed);
        size_t offset = random_below(&seed, WORD_BITS);
        uint8_t *copy = memory_zeroed(offset + text.size, 1);
        simd_at((enum simd_level)_i)->send(copy + offset, text);
        ck_assert(memcmp(copy + offset, text.data, text.size) == 0);
        free(copy);
        free((void *)text.data);
    }
}
END_TEST

START_TEST(ill_formed_utf8_is_found)
{
    for (uint64_t number = 0, seed = 3; number < 10 * (uint64_t)CASES; number++) {
        struct span text = draw_text(&seed);
        size_t first = 0;
        uint32_t point = 0;
        for (size_t size = 1; size > 0; first += size)
            size = utf8_decode(text.data + first, text.size - first, &point);
        uint64_t words[WORDS];
        bool any = simd_at((enum simd_level)_i)
                       ->probe(&(struct probes){.kind = PROBE_ILL_FORMED}, text, text.size, words);
        if (bytes_first_ill_formed(text) != first || (first >= 3 && any != (first < text.size)))
            ck_abort_msg("case %d", (int)number);
        free((void *)text.data);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("simd");
    TCase *tests = tcase_create("simd");
    int level_count = (int)simd_best_level() + 1;
    tcase_set_timeout(tests, 300);
    tcase_add_loop_test(tests, probes_and_runs, 0, level_count);
    tcase_add_loop_test(tests, lines_are_counted_and_listed, 0, level_count);
    tcase_add_loop_test(tests, a_count_does_not_wrap_in_its_lanes, 0, level_count);
    tcase_add_loop_test(tests, text_is_sent_to_any_alignment, 0, level_count);
    tcase_add_loop_test(tests, ill_formed_utf8_is_found, 0, level_count);
    suite_add_tcase(suite, tests);
    return suite;
}
