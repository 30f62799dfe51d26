#include "query/searcher_state.h"

#include <stdlib.h>

#include "base/sort.h"
#include "cpu/bytes.h"

struct searcher *searcher_create(struct query *query)
{
    struct searcher *searcher = memory_zeroed(1, sizeof *searcher);
    searcher->query = query;
    searcher->parts = memory_zeroed(query->parts.count, sizeof *searcher->parts);
    searcher->capturers = memory_zeroed(query->capturers.count, sizeof(void *));
    searcher->selector =
        query->selector.matcher.methods->open_scratch(query->selector.matcher.self);
    if (query->keywords.methods)
        searcher->keywords = query->keywords.methods->open_scratch(query->keywords.self);
    for (uint32_t i = 0; i < query->parts.count; i++)
        if (!query->parts.items[i].has_keywords)
            id_list_append(searcher->keywords ? &searcher->unkeyed : &searcher->chosen, i);
    return searcher;
}

void searcher_destroy(struct searcher *searcher)
{
    const struct query *query = searcher->query;
    for (size_t i = 0; i < query->parts.count; i++)
        if (searcher->parts[i].scratch)
            query->parts.items[i].matcher.methods->close_scratch(searcher->parts[i].scratch);
    for (size_t i = 0; i < query->capturers.count; i++)
        if (searcher->capturers[i])
            query->capturers.items[i].matcher.methods->close_scratch(searcher->capturers[i]);
    query->selector.matcher.methods->close_scratch(searcher->selector);
    if (searcher->keywords)
        query->keywords.methods->close_scratch(searcher->keywords);
    free(searcher->unkeyed.items);
    free(searcher->chosen.items);
    free(searcher->marks.words);
    free(searcher->parts);
    free(searcher->capturers);
    free(searcher);
}

void searcher_set_limit(struct searcher *searcher, size_t count)
{
    searcher->limit = count;
}

/* A long line is not searched for each pattern, since its first part may already select it. */
static bool lacks_second_string(const struct query *query, struct query_keyed keyed,
                                struct span line)
{
    enum { LONG_LINE = 4096 };
    size_t size = keyed.second_end - keyed.second_start;
    return size && line.size < LONG_LINE &&
           !memmem(line.data, line.size, query->second_strings.data + keyed.second_start, size);
}

void searcher_look_up_keywords(struct searcher *searcher, struct line_text line)
{
    const struct query *query = searcher->query;
    id_list *chosen = &searcher->chosen;
    struct error impossible;
    chosen->count = 0;
    query->keywords.methods->name_patterns(searcher->keywords, line, chosen, &impossible);
    size_t named = sort_unique(chosen->items, chosen->count);
    chosen->count = 0;
    for (size_t i = 0; i < named; i++) {
        struct query_keyed keyed = query->keyed.items[chosen->items[i]];
        if (!lacks_second_string(query, keyed, line.bytes))
            chosen->items[chosen->count++] = keyed.part;
    }
    for (size_t i = 0; i < searcher->unkeyed.count; i++)
        LIST_PUSH(*chosen, searcher->unkeyed.items[i]);
    chosen->count = sort_unique(chosen->items, chosen->count);
}

/* Runs the exact matchers on a line that passed the filter. */
static enum verdict confirm(struct searcher *searcher, struct line_text line, struct error *error)
{
    const struct query *query = searcher->query;
    uint64_t seen = 0;
    struct line_text unmarked = line_after(line, searcher_mark_size(searcher, line));
    searcher_choose_parts(searcher, line);
    for (size_t choice = 0; choice < searcher->chosen.count; choice++) {
        size_t i = searcher->chosen.items[choice];
        const struct query_part *part = &query->parts.items[i];
        if ((seen >> part->group & 1) || part->refines || part->only_covers)
            continue;
        enum verdict verdict =
            part->matcher.methods->matches(scratch_for(part->matcher, &searcher->parts[i].scratch),
                                           part->names_mark ? line : unmarked, error);
        if (verdict == VERDICT_FAILED)
            return verdict;
        seen |= (uint64_t)(verdict == VERDICT_YES) << part->group;
    }
    return seen == (UINT64_C(2) << query->and_count) - 1 ? VERDICT_YES : VERDICT_NO;
}

enum verdict searcher_settle(struct searcher *searcher, struct line_text line, struct error *error)
{
    const struct query *query = searcher->query;
    enum verdict verdict =
        query->selector.matcher.methods->matches(searcher->selector, line, error);
    return verdict != VERDICT_YES || query->plan.exact ? verdict : confirm(searcher, line, error);
}

static void open_marks(struct marks *marks, struct span text)
{
    if (marks->word_count < words_for(text.size)) {
        free(marks->words);
        marks->word_count = words_for(text.size + text.size / 4);
        marks->words = memory_zeroed(marks->word_count, sizeof *marks->words);
    }
}

static void clear_marks(struct marks *marks, struct span text)
{
    if (marks->count)
        memset(marks->words, 0, words_for(text.size) * sizeof *marks->words);
    marks->count = 0;
}

void searcher_warm(struct searcher *searcher, struct span text)
{
    open_marks(&searcher->marks, text);
    searcher->query->selector.mark_lines(searcher->selector, text, true, &searcher->marks);
    clear_marks(&searcher->marks, text);
}

/* Keeps the candidates that are selected. After a failure, keeps those before it. */
static bool confirm_candidates(struct searcher *searcher, struct span text, bool cut,
                               enum detail detail, struct selection *selection, struct error *error)
{
    size_t kept = 0;
    enum verdict verdict = VERDICT_NO;
    for (size_t i = 0; i < selection->lines.count && verdict != VERDICT_FAILED; i++) {
        struct line line = selection->lines.items[i];
        struct line_text candidate = {span_slice(text, line.start, line.end), cut};
        verdict =
            cut ? searcher_settle(searcher, candidate, error) : confirm(searcher, candidate, error);
        if (verdict == VERDICT_YES)
            selection->lines.items[kept++] = line;
        else if (verdict == VERDICT_FAILED)
            selection->failed = line;
        if (kept && (detail == DETAIL_ANY || kept == searcher->limit))
            break;
    }
    selection->selected_count = kept;
    selection->lines.count = detail >= DETAIL_LINES ? kept : 0;
    return verdict != VERDICT_FAILED;
}

static bool scan(struct searcher *searcher, struct span text, bool cut, enum detail detail,
                 struct selection *selection, struct error *error)
{
    const struct query *query = searcher->query;
    struct marks *marks = &searcher->marks;
    open_marks(marks, text);
    if (cut)
        marks_add(marks, text.size - 1);
    else if (query->line_group)
        line_group_mark(query->line_group, &searcher->line_group, text, marks);
    else
        query->selector.mark_lines(searcher->selector, text, false, marks);

    bool exact = query->plan.exact && !cut;
    selection->selected_count = marks->count;
    selection->lines.count = selection->line_count = 0;
    if (detail == DETAIL_NUMBERED && marks->count == 0) {
        selection->line_count = bytes_count_lines(query->plan.alphabet.line_rule, text);
    } else if (marks->count && (detail >= DETAIL_LINES || !exact)) {
        LIST_RESERVE(selection->lines, marks->count);
        selection->lines.count = marks->count;
        selection->line_count =
            simd_at(simd_best_level())
                ->list_lines(text, query->plan.alphabet.line_rule.terminator, marks->words,
                             detail >= DETAIL_INDEXED, selection->lines.items);
    }
    clear_marks(marks, text);
    return exact || confirm_candidates(searcher, text, cut, detail, selection, error);
}

/* Where one line is enough and matches are common, the first few lines have it. */
bool searcher_scan(struct searcher *searcher, struct span text, bool cut, enum detail detail,
                   struct selection *selection, struct error *error)
{
    enum { HEAD_SIZE = 512 };
    const struct query *query = searcher->query;
    if (detail == DETAIL_ANY && !cut && !query->crosses_lines && searcher->found_last &&
        text.size > (size_t)2 * HEAD_SIZE) {
        size_t size =
            lines_whole_size(query->plan.alphabet.line_rule, span_slice(text, 0, HEAD_SIZE));
        if (size && !scan(searcher, span_slice(text, 0, size), false, detail, selection, error))
            return false;
        if (size && selection->selected_count)
            return true;
    }
    bool scanned = scan(searcher, text, cut, detail, selection, error);
    searcher->found_last = selection->selected_count > 0;
    return scanned;
}

bool searcher_name_patterns(struct searcher *searcher, struct line_text line, id_list *ids,
                            struct error *error)
{
    const struct query *query = searcher->query;
    ids->count = 0;
    struct line_text unmarked = line_after(line, searcher_mark_size(searcher, line));
    searcher_choose_parts(searcher, line);
    for (size_t choice = 0; choice < searcher->chosen.count; choice++) {
        size_t i = searcher->chosen.items[choice];
        const struct query_part *part = &query->parts.items[i];
        size_t first = ids->count;
        if (part->group == GROUP_MAIN && !part->refines && !part->only_covers &&
            !part->matcher.methods->name_patterns(
                scratch_for(part->matcher, &searcher->parts[i].scratch),
                part->names_mark ? line : unmarked, ids, error))
            return false;
        for (size_t id = first; id < ids->count; id++)
            ids->items[id] += part->first_id;
    }
    ids->count = sort_unique(ids->items, ids->count);
    return true;
}
