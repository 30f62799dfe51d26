/* Compares fuzzy queries with a plain table of edit distances. */
#include "tests/unit/support.h"

#include <stdlib.h>

#include "query/searcher.h"

enum { LENGTH_MOST = 24, WORDS_MOST = 9, FILLER_COUNT = 200, LINE_COUNT = 40, SPACE = 2, FAR = 99 };

/* A letter's case differs from that of its neighbour in each pair. */
static const char *const letters[] = {"a", "A", " ", " ", "b", "B", "é", "É", "q", "Q", "я", "Я"};

struct word {
    uint32_t letters[LENGTH_MOST];
    size_t length;
};

struct fuzzy_case {
    struct query_options options;
    struct word words[WORDS_MOST];
    size_t count;
};

static void draw_word(struct word *word, uint64_t *seed, uint32_t variety, size_t length)
{
    for (word->length = 0; word->length < length; word->length++)
        word->letters[word->length] = random_below(seed, variety);
}

/* Appends the first LENGTH letters. */
static void spell(struct buffer *text, const struct word *word, size_t length)
{
    for (size_t i = 0; i < length; i++)
        buffer_append(text, span_of(letters[word->letters[i]]));
}

static size_t edit_distance(const struct word *word, const uint32_t *text, size_t length,
                            bool folded)
{
    size_t table[LENGTH_MOST + 1][LENGTH_MOST + 1];
    for (size_t i = 0; i <= word->length; i++) {
        for (size_t j = 0; j <= length; j++) {
            if (i == 0 || j == 0) {
                table[i][j] = i + j;
                continue;
            }
            uint32_t a = word->letters[i - 1], b = text[j - 1];
            bool same = a == b || (a / 2 == b / 2 && (folded || a / 2 == SPACE / 2));
            table[i][j] = size_min(table[i - 1][j - 1] + !same,
                                   size_min(table[i - 1][j], table[i][j - 1]) + 1);
        }
    }
    return table[word->length][length];
}

static bool is_edge(const struct fuzzy_case *test, const struct word *line, size_t outside)
{
    enum boundary boundary = test->options.patterns.boundary;
    return boundary == BOUNDARY_NONE || outside >= line->length ||
           (boundary == BOUNDARY_WORD && line->letters[outside] / 2 == SPACE / 2);
}

/* The fewest errors with which some word matches from START to END. */
static size_t errors_of(const struct fuzzy_case *test, const struct word *line, size_t start,
                        size_t end)
{
    size_t least = FAR;
    for (size_t i = 0;
         i < test->count && is_edge(test, line, start - 1) && is_edge(test, line, end); i++)
        if (end - start <= test->words[i].length + QUERY_FUZZY_LIMIT)
            least = size_min(least, edit_distance(&test->words[i], line->letters + start,
                                                  end - start, test->options.patterns.ignore_case));
    return least;
}

static size_t fewest_errors(const struct fuzzy_case *test, const struct word *line)
{
    size_t least = FAR;
    for (size_t start = 0; start <= line->length; start++)
        for (size_t end = start; end <= line->length; end++)
            least = size_min(least, errors_of(test, line, start, end));
    return least;
}

static size_t index_at(const struct word *line, size_t offset)
{
    size_t index = 0;
    for (size_t at = 0; at < offset; index++)
        at += strlen(letters[line->letters[index]]);
    return index;
}

/* The words go in as a list of fixed strings, as one regex, or as globs. */
static struct query *draw_query(struct fuzzy_case *test, uint64_t *seed, uint32_t variety)
{
    test->options = (struct query_options){
        .patterns = {.alphabet = {true, true, {'\n'}},
                     .boundary = random_below(seed, 2) ? BOUNDARY_NONE : 1 + random_below(seed, 2),
                     .ignore_case = random_below(seed, 3) == 0,
                     .skips_marks = true},
        .fuzzy = 1 + random_below(seed, QUERY_FUZZY_LIMIT),
        .table_budget = random_below(seed, 6) ? 1 << 20 : 1};
    test->count = random_below(seed, 2) ? 1 : 1 + random_below(seed, WORDS_MOST);
    static const enum syntax syntaxes[] = {SYNTAX_FIXED, SYNTAX_FIXED, SYNTAX_GLOB, SYNTAX_EXTENDED,
                                           SYNTAX_RIPGREP};
    enum syntax syntax = syntaxes[random_below(seed, COUNT_OF(syntaxes))];
    bool joined = syntax == SYNTAX_EXTENDED || syntax == SYNTAX_RIPGREP;
    struct query *query = query_create(&test->options);
    struct buffer text = {0};
    struct error error;
    for (size_t i = 0; i < test->count; i++) {
        draw_word(&test->words[i], seed, variety, 2 + random_below(seed, 9));
        buffer_append(&text, span_of(joined && i ? "|" : ""));
        spell(&text, &test->words[i], test->words[i].length);
        if (joined && i + 1 < test->count)
            continue;
        ck_assert(query_add_pattern(query, QUERY_MAIN, syntax, buffer_span(&text), NULL, &error));
        text.size = 0;
    }
    /* Words that match no line make the list too long for a table. */
    bool is_long = syntax == SYNTAX_FIXED && random_below(seed, 2);
    for (unsigned i = 0; is_long && i < FILLER_COUNT; i++, text.size = 0) {
        buffer_printf(&text, "%08u", i);
        ck_assert(query_add_pattern(query, QUERY_MAIN, syntax, buffer_span(&text), NULL, &error));
    }
    ck_assert(query_compile(query, &error));
    if (is_long || test->options.fuzzy == 1)
        ck_assert(query_plan(query)->exact == !is_long);
    buffer_free(&text);
    return query;
}

/* Half of the lines hold one of the words, with some edits. */
static void draw_line(const struct fuzzy_case *test, uint64_t *seed, uint32_t variety,
                      struct word *line)
{
    bool plants = random_below(seed, 2);
    draw_word(line, seed, variety,
              plants ? random_below(seed, 3) : random_below(seed, LENGTH_MOST));
    const struct word *word = &test->words[random_below(seed, (uint32_t)test->count)];
    for (size_t i = 0; plants && i < word->length + 1 && line->length + 2 <= LENGTH_MOST; i++) {
        uint32_t edit = random_below(seed, 14);
        if (edit < 2 || (i == word->length && edit < 7))
            line->letters[line->length++] = random_below(seed, variety);
        if (edit != 0 && edit != 2 && i < word->length)
            line->letters[line->length++] = word->letters[i];
    }
}

/* Every span is a match, and if there is just one word, the best match in the line is a span. */
static bool spans_are_right(const struct fuzzy_case *test, struct searcher *searcher,
                            const struct word *line, struct span text, size_t fewest)
{
    match_list spans = {0};
    struct error error;
    bool right =
        searcher_spans(searcher, (struct line_text){text, false}, SIZE_MAX, &spans, &error);
    size_t skipped = alphabet_mark_size(text), best = FAR;
    for (size_t i = 0; i < spans.count; i++) {
        size_t errors = errors_of(test, line, index_at(line, spans.items[i].start - skipped),
                                  index_at(line, spans.items[i].end - skipped));
        right &= errors <= test->options.fuzzy;
        best = size_min(best, errors);
    }
    free(spans.items);
    bool may_be_empty = test->words[0].length <= test->options.fuzzy;
    return right && (test->count > 1 || may_be_empty || best == fewest);
}

static void check_case(uint64_t number)
{
    uint64_t seed = number * 7919;
    uint32_t variety = 5 + random_below(&seed, COUNT_OF(letters) - 4);
    struct fuzzy_case test;
    struct query *query = draw_query(&test, &seed, variety);
    struct word lines[LINE_COUNT];
    struct buffer text = {0};
    for (size_t i = 0; i < LINE_COUNT; i++) {
        draw_line(&test, &seed, variety, &lines[i]);
        buffer_append(&text, span_of(random_below(&seed, 8) ? "" : MARK_BYTES));
        spell(&text, &lines[i], lines[i].length);
        buffer_append(&text, span_of(random_below(&seed, 4) ? "\n" : "\r\n"));
    }
    memset(buffer_reserve(&text, SEARCHER_PADDING), 0, SEARCHER_PADDING);
    struct searcher *searcher = searcher_create(query);
    struct selection selection = {0};
    struct error error;
    ck_assert(
        searcher_scan(searcher, buffer_span(&text), false, DETAIL_NUMBERED, &selection, &error));
    for (size_t i = 0, next = 0; i < LINE_COUNT; i++) {
        size_t fewest = fewest_errors(&test, &lines[i]);
        const struct line *listed =
            next < selection.lines.count && selection.lines.items[next].index == i
                ? &selection.lines.items[next++]
                : NULL;
        if ((listed != NULL) != (fewest <= test.options.fuzzy))
            ck_abort_msg("case %d, line %zu: %zu errors", (int)number, i, fewest);
        if (listed &&
            !spans_are_right(&test, searcher, &lines[i],
                             span_slice(buffer_span(&text), listed->start, listed->end), fewest))
            ck_abort_msg("case %d, line %zu: wrong spans", (int)number, i);
    }
    free(selection.lines.items);
    searcher_destroy(searcher);
    query_destroy(query);
    buffer_free(&text);
}

START_TEST(random_queries_agree_with_edit_distance)
{
    const char *wanted = getenv("VKGREP_TEST_CASES");
    for (uint64_t number = 0; number < (wanted ? strtoul(wanted, NULL, 10) : 1500); number++)
        check_case(number);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fuzzy");
    TCase *tests = tcase_create("fuzzy");
    tcase_set_timeout(tests, 900);
    tcase_add_test(tests, random_queries_agree_with_edit_distance);
    suite_add_tcase(suite, tests);
    return suite;
}
