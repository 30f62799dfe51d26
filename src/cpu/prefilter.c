#include "cpu/prefilter.h"

enum {
    BLOCK_SIZE = 4096,
    /* Costs are in bytes that the table could have read instead. */
    CANDIDATE_COST = 20,
    RANGE_COST = 40,
    COST_ALLOWANCE = 16 << 10,
    REST_SIZE = 8 << 20,
    HASHED_FEWEST = 20000,
    JOINED_MOST = 1024, /* longer ranges would leave lanes idle */
};

static void choose_needles(struct prefilter *prefilter, const struct nfa *nfa)
{
    struct needle_list *best = &prefilter->needles.list;
    for (uint32_t group = GROUP_MAIN; group < GROUP_FORBIDDEN && nfa->groups >> group & 1;
         group++) {
        struct needle_list list;
        if (needles_extract(&nfa->source, group, &list) &&
            (best->needles.count == 0 || list.cost < best->cost)) {
            needle_list_free(best);
            *best = list;
        } else {
            needle_list_free(&list);
        }
    }
    for (size_t i = 0; i < best->needles.count; i++)
        best->needles.items[i].certain &=
            nfa->groups == 1U << GROUP_MAIN && nfa->source.boundary == BOUNDARY_NONE;
    prefilter->offers[PREFILTER_NEEDLES] = best->needles.count > 0;
    if (best->needles.count)
        needle_search_plan(&prefilter->needles);
}

void prefilter_open(struct prefilter *prefilter, const struct nfa *nfa)
{
    *prefilter = (struct prefilter){.terminator = nfa->reading.terminator};
    choose_needles(prefilter, nfa);
    prefilter->offers[PREFILTER_RUN] = run_extract(&nfa->source, &prefilter->run.run);
    run_search_plan(&prefilter->run);
    prefilter->within_runs = prefilter->run.run.confines && nfa->groups == 1U << GROUP_MAIN &&
                             !nfa->has_assertions && !nfa->reading.utf8 && !nfa->reading.crlf;
}

void prefilter_hash_strings(struct prefilter *prefilter, const struct nfa *nfa)
{
    const struct literal_list *list = nfa->source.literals;
    for (size_t i = 0; i < nfa->source.pattern_count; i++)
        if (nfa->source.patterns[i].group == GROUP_MAIN)
            return;
    if (list->strings.count < HASHED_FEWEST || list->shortest < STRING_SET_SHORTEST ||
        (list->folded && list->beyond_ascii) || list->uses_byte[prefilter->terminator])
        return;
    string_set_open(&prefilter->strings, list);
    prefilter->strings_certain = !list->folded && !list->ill_formed &&
                                 nfa->groups == 1U << GROUP_MAIN && !nfa->has_assertions;
    prefilter->offers[PREFILTER_RUN] = true;
    prefilter->run.run = run_of_literals(list);
    run_search_plan(&prefilter->run);
}

void prefilter_close(struct prefilter *prefilter)
{
    string_set_close(&prefilter->strings);
    needle_list_free(&prefilter->needles.list);
}

struct narrowing {
    const struct prefilter *prefilter;
    struct span text;
    struct marks *marks;
    range_list *ranges;
    size_t done; /* the text before this offset is dealt with */
    size_t cost;
};

static bool pays(const struct narrowing *narrowing, size_t at)
{
    return narrowing->cost <= at + COST_ALLOWANCE;
}

static void add_range(struct narrowing *narrowing, size_t start, size_t end)
{
    range_list *ranges = narrowing->ranges;
    struct range *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;
    if (last && last->end == start && end - last->start < JOINED_MOST)
        last->end = end;
    else
        LIST_PUSH(*ranges, (struct range){start, end});
    narrowing->cost += end - start + RANGE_COST;
    narrowing->done = end;
}

static void add_line(struct narrowing *narrowing, size_t at)
{
    uint8_t terminator = narrowing->prefilter->terminator;
    add_range(narrowing, line_start_at(narrowing->text, at, terminator),
              line_end_at(narrowing->text, at, terminator) + 1);
}

static void mark_line(struct narrowing *narrowing, size_t at)
{
    size_t end = line_end_at(narrowing->text, at, narrowing->prefilter->terminator);
    marks_add(narrowing->marks, end);
    narrowing->done = end + 1;
}

static void try_candidate(struct narrowing *narrowing, size_t at)
{
    const struct needle *needle =
        needle_search_compare(&narrowing->prefilter->needles, narrowing->text, at);
    if (!needle) {
        narrowing->cost += CANDIDATE_COST;
    } else if (needle->certain) {
        mark_line(narrowing, at);
    } else {
        add_line(narrowing, at);
    }
}

/* Each returns where it stopped. */
static size_t narrow_by_needles(struct narrowing *narrowing)
{
    const struct simd_routines *simd = simd_at(simd_best_level());
    struct span text = narrowing->text;
    uint64_t words[BLOCK_SIZE / WORD_BITS];
    size_t start = 0;
    while (start < text.size && pays(narrowing, start)) {
        size_t size = size_min(BLOCK_SIZE, text.size - start);
        bool any = simd->probe(&narrowing->prefilter->needles.probes,
                               span_slice(text, start, text.size), size, words);
        for (size_t word = 0; any && word < words_for(size); word++) {
            for (uint64_t bits = words[word]; bits; bits &= bits - 1) {
                size_t at = start + word * WORD_BITS + lowest_bit(bits);
                if (at >= narrowing->done)
                    try_candidate(narrowing, at);
            }
        }
        start = size_max(start + size, narrowing->done);
    }
    return start;
}

static void try_strings(struct narrowing *narrowing, size_t start, size_t end)
{
    const struct prefilter *prefilter = narrowing->prefilter;
    struct span run = span_slice(narrowing->text, start, end);
    narrowing->done = end;
    /* Some letters beyond ASCII fold to ASCII ones. */
    if (!(prefilter->strings.list->folded && !span_is_ascii(run)) &&
        !string_set_occurs(&prefilter->strings, run))
        return;
    if (prefilter->strings_certain)
        mark_line(narrowing, start);
    else
        add_line(narrowing, start);
    narrowing->cost = 0;
}

static size_t narrow_by_runs(struct narrowing *narrowing)
{
    struct run_cursor cursor;
    run_cursor_open(&cursor, &narrowing->prefilter->run, narrowing->text);
    while (pays(narrowing, narrowing->done)) {
        size_t start = 0;
        size_t end = 0;
        if (!run_cursor_next(&cursor, narrowing->done, &start, &end))
            return narrowing->text.size;
        if (narrowing->prefilter->strings.list)
            try_strings(narrowing, start, end);
        else if (narrowing->prefilter->within_runs)
            add_range(narrowing, start, end + 1); /* A table accepts one byte late. */
        else
            add_line(narrowing, end - 1);
    }
    return narrowing->done;
}

size_t prefilter_narrow(const struct prefilter *prefilter, struct prefilter_record *record,
                        struct span text, struct marks *marks, range_list *ranges)
{
    for (enum prefilter_kind kind = 0; kind < PREFILTER_KIND_COUNT; kind++) {
        if (!prefilter->offers[kind] || record->rest[kind] > 0) {
            record->rest[kind] -= size_min(record->rest[kind], text.size);
            continue;
        }
        struct narrowing narrowing = {prefilter, text, marks, ranges, 0, 0};
        size_t stop =
            kind == PREFILTER_NEEDLES ? narrow_by_needles(&narrowing) : narrow_by_runs(&narrowing);
        if (stop == text.size)
            return stop;
        record->rest[kind] = REST_SIZE;
        stop = line_start_at(text, stop, prefilter->terminator);
        while (ranges->count && ranges->items[ranges->count - 1].start >= stop)
            ranges->count--;
        return stop;
    }
    return 0;
}
