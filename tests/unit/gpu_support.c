#include "tests/unit/gpu_support.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cpu/bytes.h"

enum { EXIT_SKIPPED = 77, LONGEST_JUNK = 20 };

static bool device_is_required(void)
{
    return getenv("CI") || getenv("VKGREP_REQUIRE_GPU");
}

/* In a child, because each test is forked, and would hang on a driver that started before. */
static bool has_device(void)
{
    pid_t child = fork();
    if (child == 0) {
        struct buffer listing = {0};
        struct error error;
        _exit(gpu_list(&listing, &error) && listing.size > 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0;
}

Suite *gpu_suite(const char *name, TCase **tests)
{
    struct buffer settings = {0};
    const char *source = getenv("VKGREP_SOURCE");
    buffer_printf(&settings, "%s/tests/unit/vk_layer_settings.txt", source ? source : "..");
    setenv("VK_LAYER_SETTINGS_PATH", buffer_text(&settings), 1);
    setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation", 0);
    buffer_free(&settings);
    if (!has_device()) {
        puts("no Vulkan device");
        exit(device_is_required() ? EXIT_FAILURE : EXIT_SKIPPED);
    }
    Suite *suite = suite_create(name);
    *tests = tcase_create(name);
    tcase_set_timeout(*tests, 300);
    suite_add_tcase(suite, *tests);
    return suite;
}

struct query_options default_options(void)
{
    return (struct query_options){
        .patterns.alphabet = {.utf8 = true, .crlf = true, .terminator = '\n'}};
}

struct query *make_query(struct query_options options, enum syntax syntax, const char *patterns)
{
    struct query *query = query_create(&options);
    struct error error;
    struct span rest = span_of(patterns), pattern;
    while (span_split(&rest, '\n', &pattern))
        ck_assert_msg(query_add_pattern(query, QUERY_MAIN, syntax, pattern, NULL, &error), "%s: %s",
                      patterns, error.message);
    ck_assert_msg(query_compile(query, &error), "%s", error.message);
    return query;
}

void append_random(struct buffer *text, uint64_t *seed, const char *const *words, size_t count)
{
    uint32_t choices = 0;
    while (words[choices])
        choices++;
    for (size_t i = 0; i < count; i++)
        buffer_append(text, span_of(words[random_below(seed, choices)]));
}

void append_repeated(struct buffer *text, const char *word, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_append(text, span_of(word));
}

static void tally_add(void *context, struct span key, uint64_t count)
{
    struct tally *tally = context;
    uint32_t id = intern_add(&tally->keys, key);
    if (id == tally->counts.count)
        LIST_PUSH(tally->counts, 0);
    tally->counts.items[id] += count;
    tally->additions++;
}

uint64_t tally_count(const struct tally *tally, struct span key)
{
    uint32_t id = intern_find(&tally->keys, key);
    return id == INTERN_ABSENT ? 0 : tally->counts.items[id];
}

static void tally_free(struct tally *tally)
{
    intern_free(&tally->keys);
    free(tally->counts.items);
    *tally = (struct tally){0};
}

struct rig rig_open(struct query *query, enum gpu_task task, size_t capacity)
{
    struct rig rig = {.query = query, .searcher = searcher_create(query), .task = task, .seed = 1};
    struct error error;
    rig.gpu = gpu_open(&(struct gpu_request){.allow_software = true, .query = query, .task = task},
                       &error);
    ck_assert_msg(rig.gpu, "%s", error.message);
    rig.batch = gpu_batch_create(rig.gpu, capacity, &error);
    ck_assert_msg(rig.batch, "%s", error.message);
    if (device_is_required()) {
        void *layer = dlopen("libVkLayer_khronos_validation.so", RTLD_NOW | RTLD_NOLOAD);
        ck_assert_msg(layer, "the validation layer is not loaded");
        dlclose(layer);
    }
    return rig;
}

void rig_close(struct rig *rig)
{
    gpu_batch_destroy(rig->batch);
    gpu_close(rig->gpu);
    searcher_destroy(rig->searcher);
    query_destroy(rig->query);
    tally_free(&rig->tally);
}

/* libcheck writes to a file for every assertion that passes, too slow for one on each line. */
#define REQUIRE(condition) ((condition) ? (void)0 : (void)ck_abort_msg("%s", #condition))

static uint32_t step(struct dfa *dfa, uint32_t state, uint8_t byte)
{
    uint32_t next = dfa_table(dfa)->words[state + dfa_table(dfa)->columns[byte]];
    return next != TABLE_UNBUILT || state == TABLE_UNBUILT ? next : dfa_build(dfa, state, byte);
}

typedef LIST_OF(struct gpu_match) gpu_match_list;

/* The twin of dfa_spans. LINE has its terminator after it, and ORIGIN says where it starts. */
static void find_matches(struct rig *rig, struct span line, struct gpu_match origin,
                         gpu_match_list *matches)
{
    struct dfa *dfa = query_span_table(rig->query);
    const struct alphabet *alphabet = &query_plan(rig->query)->alphabet;
    uint32_t state = dfa_table(dfa)->starts[DFA_AT_LINE_START], symbol = 0;
    for (size_t start = 0, size = 1; size > 0; start += size) {
        for (size_t at = start; state > TABLE_FINAL && at <= line.size; at++) {
            state = step(dfa, state, line.data[at]);
            uint32_t entry = dfa_table(dfa)->words[state];
            uint32_t end = (uint32_t)at + 1 - (entry & TABLE_LAG_MASK);
            if (entry)
                LIST_PUSH(*matches,
                          (struct gpu_match){origin.line_index, origin.start + (uint32_t)start,
                                             origin.start + end, entry});
        }
        size = alphabet_read(alphabet, (struct line_text){line, false}, start, &symbol);
        bool after_word = alphabet_is_word(alphabet, symbol);
        state = dfa_table(dfa)->starts[after_word ? DFA_AFTER_WORD : DFA_AFTER_OTHER];
    }
}

static void warm(struct rig *rig, struct span text)
{
    const struct query_plan *plan = query_plan(rig->query);
    gpu_match_list ignored = {0};
    struct span line;
    while (plan->lines && span_split(&text, plan->alphabet.terminator, &line)) {
        uint32_t state = dfa_table(plan->lines)->starts[DFA_AT_LINE_START];
        for (size_t at = 0; at <= line.size; at++)
            state = step(plan->lines, state, line.data[at]);
        if (rig->task >= GPU_MATCHES)
            find_matches(rig, line, (struct gpu_match){0}, &ignored);
        ignored.count = 0;
    }
    free(ignored.items);
}

/* What the CPU makes of the lines that the device decided. */
struct expected {
    size_t selected;
    gpu_match_list matches;
    struct tally tally;
};

static void expect_selected(struct rig *rig, struct span line, struct gpu_match origin,
                            struct expected *expected)
{
    expected->selected++;
    if (rig->task == GPU_MATCHES)
        find_matches(rig, line, origin, &expected->matches);
    if (rig->task != GPU_TALLY)
        return;
    match_list spans = {0};
    struct error error;
    REQUIRE(
        searcher_spans(rig->searcher, (struct line_text){line, false}, SIZE_MAX, &spans, &error));
    for (size_t i = 0; i < spans.count; i++)
        tally_add(&expected->tally, span_slice(line, spans.items[i].start, spans.items[i].end), 1);
    free(spans.items);
}

static void check_segment(struct rig *rig, struct span text,
                          const struct gpu_segment_result *result, struct expected *expected)
{
    const struct query_plan *plan = query_plan(rig->query);
    expected->selected = expected->matches.count = 0;
    size_t marks = 0, first_ill_formed = SIZE_MAX;
    uint32_t index = 0;
    for (struct span rest = text, line; span_split(&rest, plan->alphabet.terminator, &line);
         index++) {
        uint32_t start = (uint32_t)(line.data - text.data);
        const struct gpu_mark *mark =
            marks < result->mark_count && result->marks[marks].index == index
                ? &result->marks[marks++]
                : NULL;
        REQUIRE(!mark || mark->end == start + line.size);
        if (!plan->lines && first_ill_formed == SIZE_MAX &&
            bytes_first_ill_formed(line) < line.size)
            first_ill_formed = start + bytes_first_ill_formed(line);
        if (mark && mark->undecided) {
            rig->undecided++;
            continue;
        }
        struct error error;
        bool selected =
            searcher_settle(rig->searcher, (struct line_text){line, false}, &error) == VERDICT_YES;
        if ((mark != NULL) != (selected && rig->task == GPU_MARK))
            ck_abort_msg("wrong verdict on '%.*s'", (int)size_min(line.size, 300), line.data);
        if (selected)
            expect_selected(rig, line, (struct gpu_match){index, start, 0, 0}, expected);
    }
    REQUIRE(result->line_count == index);
    REQUIRE(result->mark_count == marks);
    REQUIRE(result->selected_count == expected->selected);
    REQUIRE(result->first_ill_formed == first_ill_formed);
    REQUIRE(result->match_count == expected->matches.count);
    REQUIRE(span_equal(
        span_make(result->matches, result->match_count * sizeof *result->matches),
        span_make(expected->matches.items, result->match_count * sizeof *result->matches)));
    rig->lines += result->line_count;
    rig->selected += result->selected_count;
    rig->matches += result->match_count;
}

typedef LIST_OF(struct span) span_list;

/* The junk is more of the text, so a kernel that strays finds matches and terminators there. */
static void fill_batch(struct rig *rig, struct span text, span_list *segments)
{
    uint8_t terminator = query_plan(rig->query)->alphabet.terminator;
    for (size_t at = 0; at < text.size;) {
        size_t left = text.size - at, size = left;
        if (!rig->alignment && segments->count < 100)
            size = 1 + random_below(&rig->seed, (uint32_t)size_min(left, 1U << rig->seed % 17));
        while (text.data[at + size - 1] != terminator)
            size++;
        size_t gap = rig->alignment ? rig->alignment : random_below(&rig->seed, LONGEST_JUNK);
        size_t free_size = 0;
        uint8_t *room = gpu_batch_room(rig->batch, &free_size);
        REQUIRE(free_size >= gap + size);
        for (size_t i = 0; i < gap; i++)
            room[i] = text.data[(at + i) % text.size];
        memcpy(room + gap, text.data + at, size);
        gpu_batch_add(rig->batch, span_make(room + gap, size), 0);
        LIST_PUSH(*segments, span_slice(text, at, at + size));
        at += size;
    }
}

static void check_tally(struct rig *rig, const struct tally *expected)
{
    gpu_batch_tally(rig->batch, tally_add, &rig->tally);
    REQUIRE(rig->tally.counts.count == expected->counts.count);
    for (uint32_t id = 0; id < expected->counts.count; id++)
        REQUIRE(tally_count(&rig->tally, intern_get(&expected->keys, id)) ==
                expected->counts.items[id]);
}

void rig_run(struct rig *rig, struct span text)
{
    rig->lines = rig->selected = rig->undecided = rig->matches = 0;
    tally_free(&rig->tally);
    if (!rig->cold)
        warm(rig, text);
    span_list segments = {0};
    fill_batch(rig, text, &segments);
    struct error error;
    ck_assert_msg(gpu_batch_submit(rig->batch, &error) &&
                      gpu_batch_poll(rig->batch, true, &error) == GPU_DONE,
                  "%s", error.message);

    struct expected expected = {0};
    for (size_t i = 0; i < segments.count; i++) {
        struct gpu_segment_result result;
        gpu_batch_result(rig->batch, i, &result);
        check_segment(rig, segments.items[i], &result, &expected);
    }
    if (rig->task == GPU_TALLY)
        check_tally(rig, &expected.tally);
    gpu_batch_reset(rig->batch);
    tally_free(&expected.tally);
    free(expected.matches.items);
    free(segments.items);
}

void rig_decide(struct rig *rig, struct span text)
{
    rig_run(rig, text);
    ck_assert_uint_eq(rig->undecided, 0);
}
