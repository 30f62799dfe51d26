/* The twin is base/intern, through which the rig counts the CPU's spans. */
#include "tests/unit/gpu_support.h"

#include <stdlib.h>

enum { WORD_SIZE = 8 };

static struct rig open_words(void)
{
    return rig_open(make_query(default_options(), SYNTAX_EXTENDED, "[a-z0-9]+"), GPU_TALLY,
                    1 << 20);
}

START_TEST(each_distinct_span_comes_back_once)
{
    enum { SPANS = 60000 };
    const uint32_t key_counts[] = {1, 7, 5000, SPANS};
    struct rig rig = open_words();
    for (size_t round = 0; round < COUNT_OF(key_counts); round++) {
        struct buffer text = {0};
        for (uint32_t i = 1; i <= SPANS; i++)
            buffer_printf(&text, "%x%c", i % key_counts[round] * 77, i % 10 ? ' ' : '\n');
        rig_decide(&rig, buffer_span(&text));
        ck_assert_uint_eq(rig.tally.additions, key_counts[round]);
        ck_assert_uint_eq(tally_count(&rig.tally, span_of("0")), SPANS / key_counts[round]);
        buffer_free(&text);
    }
    rig_close(&rig);
}
END_TEST

static uint32_t fnv1a(uint32_t hash, const uint8_t *word)
{
    for (size_t i = 0; i < WORD_SIZE; i++)
        hash = (hash ^ word[i]) * 16777619U;
    return hash;
}

/* Finds two words that take HASH to the same value, and returns that. */
static uint32_t find_collision(uint32_t hash, uint64_t *seed, uint8_t pair[static 2][WORD_SIZE])
{
    struct intern hashes = {0};
    struct buffer words = {0};
    for (;;) {
        for (size_t i = 0; i < WORD_SIZE; i++)
            pair[0][i] = (uint8_t)('a' + random_below(seed, 26));
        uint32_t next = fnv1a(hash, pair[0]);
        size_t at = WORD_SIZE * (size_t)intern_add(&hashes, span_make(&next, sizeof next));
        if (at == words.size) {
            buffer_append(&words, span_make(pair[0], WORD_SIZE));
        } else if (memcmp(words.data + at, pair[0], WORD_SIZE) != 0) {
            memcpy(pair[1], words.data + at, WORD_SIZE);
            intern_free(&hashes);
            buffer_free(&words);
            return next;
        }
    }
}

/* Lists, three times over, 2^ROUNDS strings with one hash and one size. */
static struct buffer colliding_lines(size_t rounds)
{
    uint8_t pairs[8][2][WORD_SIZE];
    uint64_t seed = 1;
    uint32_t hash = 2166136261U;
    for (size_t round = 0; round < rounds; round++)
        hash = find_collision(hash, &seed, pairs[round]);
    struct buffer text = {0};
    for (size_t number = 0; number < 3U << rounds; number++) {
        for (size_t round = 0; round < rounds; round++)
            buffer_append(&text, span_make(pairs[round][number >> round & 1], WORD_SIZE));
        buffer_append_byte(&text, '\n');
    }
    return text;
}

START_TEST(equal_hashes_are_not_equal_strings)
{
    struct rig rig = open_words();
    struct buffer text = colliding_lines(3);
    rig_decide(&rig, buffer_span(&text));
    ck_assert_uint_eq(rig.tally.additions, 8);
    buffer_free(&text);
    rig_close(&rig);
}
END_TEST

START_TEST(a_full_table_is_never_a_wrong_count)
{
    struct rig rig = open_words();
    struct buffer text = colliding_lines(6);
    for (size_t i = 0; i < 2; i++) {
        append_repeated(&text, "long", 500);
        buffer_append_byte(&text, '\n');
    }
    rig_decide(&rig, buffer_span(&text));
    ck_assert_uint_eq(rig.tally.counts.count, 64 + 1);
    ck_assert_uint_gt(rig.tally.additions, 64 + 2);
    buffer_free(&text);
    rig_close(&rig);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = gpu_suite("intern", &tests);
    tcase_add_test(tests, each_distinct_span_comes_back_once);
    tcase_add_test(tests, equal_hashes_are_not_equal_strings);
    tcase_add_test(tests, a_full_table_is_never_a_wrong_count);
    return suite;
}
