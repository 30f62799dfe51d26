/* The spans and groups of a line's matches, from all of a query's parts. */
#include "query/searcher_state.h"

#include "query/matchers/backtrack.h"

enum { REREAD_A_BYTE = 64, REREAD_A_LINE = 16 << 20 };

/* Makes the part's next match the first from FROM on, unless that starts after LAST. FROM 0 begins
 * the line. */
static inline enum verdict advance(struct searcher *searcher, size_t index, struct line_text line,
                                   size_t from, size_t last, struct error *error)
{
    const struct query_part *part = &searcher->query->parts.items[index];
    struct part_state *state = &searcher->parts[index];
    if (from > 0 && state->exhausted)
        return VERDICT_NO;
    if (from > 0 && state->next.start >= from) {
        if (!state->postponed || state->next.start > last)
            return state->postponed ? VERDICT_NO : VERDICT_YES;
        from = state->next.start;
    }
    size_t skipped = part->names_mark ? 0 : searcher->mark_size;
    const struct matcher_methods *methods = part->matcher.methods;
    void *scratch = scratch_for(part->matcher, &state->scratch);
    line = line_after(line, skipped);
    from -= size_min(from, skipped);
    enum verdict verdict =
        methods->find_until
            ? methods->find_until(scratch, line, from, last - size_min(last, skipped), &state->next,
                                  error)
            : methods->find(scratch, line, from, &state->next, error);
    state->exhausted = verdict != VERDICT_YES;
    state->postponed = !state->exhausted && state->next.end == SIZE_MAX;
    state->next.start += skipped;
    state->next.end += skipped;
    return state->postponed ? VERDICT_NO : verdict;
}

/* The leftmost match from FROM on among the main parts, or else those of --and, and the longest of
 * those. Parts that refine come after the others, by falling errors. */
static enum verdict find_among_parts(struct searcher *searcher, enum query_role role,
                                     struct line_text line, size_t from, struct match *match,
                                     struct error *error)
{
    const struct query *query = searcher->query;
    bool longest_wins = !query->first_part_wins || role != QUERY_MAIN;
    enum verdict found = VERDICT_NO;
    unsigned errors = 0; /* that MATCH may have */
    for (size_t choice = 0; choice < searcher->chosen.count; choice++) {
        size_t i = searcher->chosen.items[choice];
        const struct query_part *part = &query->parts.items[i];
        if (part->group == GROUP_FORBIDDEN || part->only_covers ||
            (part->group == GROUP_MAIN) != (role == QUERY_MAIN))
            continue;
        bool refines = part->refines && part->errors < errors;
        /* Each match of `a.*b` costs a pass over the line, so one that cannot win is put off. */
        size_t last = found == VERDICT_YES && !refines ? match->start : SIZE_MAX;
        enum verdict verdict = advance(searcher, i, line, from, last, error);
        if (verdict == VERDICT_FAILED)
            return verdict;
        if (verdict == VERDICT_NO)
            continue;
        struct match next = searcher->parts[i].next;
        if (found == VERDICT_NO || next.start < (refines ? match->end : match->start) ||
            (next.start == match->start && next.end > match->end && longest_wins)) {
            *match = next;
            errors = part->errors;
        }
        found = VERDICT_YES;
    }
    return found;
}

/* LINE is passed by address, since a fresh copy for each match would stall the call. */
static inline enum verdict find(struct searcher *searcher, enum query_role role,
                                const struct line_text *line, size_t from, struct match *match,
                                struct error *error)
{
    const struct query *query = searcher->query;
    if (from == 0) {
        searcher->mark_size = searcher_mark_size(searcher, *line);
        searcher_choose_parts(searcher, *line);
    }
    /* The usual case, and with dense matches a third quicker. */
    if (query->parts.count == 1 && query->parts.items[0].group == GROUP_MAIN &&
        role == QUERY_MAIN && !searcher->mark_size) {
        struct matcher matcher = query->parts.items[0].matcher;
        return matcher.methods->find(scratch_for(matcher, &searcher->parts[0].scratch), *line, from,
                                     match, error);
    }
    return find_among_parts(searcher, role, *line, from, match, error);
}

enum verdict searcher_first_match(struct searcher *searcher, struct line_text line,
                                  struct match *match, struct error *error)
{
    return find(searcher, QUERY_MAIN, &line, 0, match, error);
}

/* Has capturer INDEX match WHOLE again. SKIPPED is to be added to the offsets of its groups. */
static enum verdict rematch(struct searcher *searcher, size_t index, struct line_text line,
                            struct match whole, size_t *skipped, struct error *error)
{
    const struct query_capturer *capturer = &searcher->query->capturers.items[index];
    *skipped = capturer->names_mark ? 0 : searcher_mark_size(searcher, line);
    if (whole.start < *skipped)
        return VERDICT_NO;
    return backtrack_rematch(scratch_for(capturer->matcher, &searcher->capturers[index]),
                             line_after(line, *skipped),
                             (struct match){whole.start - *skipped, whole.end - *skipped}, error);
}

static bool read_group(const struct searcher *searcher, size_t index, uint32_t number,
                       size_t skipped, struct match *group)
{
    if (!backtrack_group(searcher->capturers[index], number, group))
        return false;
    *group = (struct match){group->start + skipped, group->end + skipped};
    return true;
}

/* Narrows MATCH to the group that the query captures. */
static enum verdict capture(struct searcher *searcher, struct line_text line, struct match *match,
                            struct error *error)
{
    const struct query *query = searcher->query;
    for (size_t i = 0; i < query->capturers.count; i++) {
        size_t skipped = 0;
        enum verdict verdict = rematch(searcher, i, line, *match, &skipped, error);
        if (verdict == VERDICT_FAILED ||
            (verdict == VERDICT_YES &&
             read_group(searcher, i, query->options.capture, skipped, match)))
            return verdict;
    }
    return VERDICT_NO;
}

bool searcher_groups(struct searcher *searcher, struct line_text line, struct match match,
                     struct match *groups, struct error *error)
{
    const struct query *query = searcher->query;
    groups[0] = match;
    for (uint32_t number = 1; number <= query->group_count; number++)
        groups[number] = (struct match){0};
    enum verdict verdict = VERDICT_NO;
    for (size_t i = 0; i < query->capturers.count && verdict == VERDICT_NO; i++) {
        const struct query_capturer *capturer = &query->capturers.items[i];
        size_t skipped = 0;
        verdict = rematch(searcher, i, line, match, &skipped, error);
        for (uint32_t number = 1; verdict == VERDICT_YES && number <= capturer->group_count;
             number++)
            read_group(searcher, i, number, skipped, &groups[capturer->groups_before + number]);
    }
    query_share_named_groups(query, groups);
    return verdict != VERDICT_FAILED;
}

/* The offset after the symbol at AT, or past the line's end. */
static size_t step_over(const struct searcher *searcher, struct line_text line, size_t at)
{
    uint32_t symbol = 0;
    return at + size_max(alphabet_read(&searcher->query->plan.alphabet, line, at, &symbol), 1);
}

static bool add_spans(struct searcher *searcher, enum query_role role, struct line_text line,
                      size_t most, match_list *spans, struct error *error)
{
    const struct query_options *options = &searcher->query->options;
    bool keeps_empty = options->keeps_empty && role == QUERY_MAIN;
    spans->count = 0;
    const struct table_matcher *tables = searcher->query->main_tables;
    if (!keeps_empty && role == QUERY_MAIN && tables && tables->prefilter.extent == 0)
        return true;
    size_t from = searcher->spans_from;
    while (from < line.bytes.size + keeps_empty && spans->count < most) {
        struct match match;
        enum verdict verdict = find(searcher, role, &line, from, &match, error);
        if (verdict != VERDICT_YES)
            return verdict == VERDICT_NO;
        bool follows_match = match.end == searcher->previous_end;
        from = searcher->previous_end = match.end;
        if (match.start == match.end) {
            from = step_over(searcher, line, from);
            /* A line without its final CR would have no place after it. */
            from += from == line.bytes.size && searcher->query->plan.alphabet.crlf &&
                    line.bytes.data[from - 1] == '\r';
            if (!keeps_empty || follows_match)
                continue;
        }
        if (options->capture && role == QUERY_MAIN)
            verdict = capture(searcher, line, &match, error);
        if (verdict == VERDICT_FAILED)
            return false;
        if (verdict == VERDICT_YES && (match.start < match.end || keeps_empty))
            LIST_PUSH(*spans, match);
    }
    searcher->spans_from = from;
    return true;
}

static void begin_line(struct searcher *searcher)
{
    searcher->spans_from = 0;
    searcher->previous_end = SIZE_MAX;
}

bool searcher_spans(struct searcher *searcher, struct line_text line, size_t most,
                    match_list *spans, struct error *error)
{
    begin_line(searcher);
    return add_spans(searcher, QUERY_MAIN, line, most, spans, error);
}

bool searcher_more_spans(struct searcher *searcher, struct line_text line, size_t most,
                         match_list *spans, struct error *error)
{
    return add_spans(searcher, QUERY_MAIN, line, most, spans, error);
}

bool searcher_and_spans(struct searcher *searcher, struct line_text line, match_list *spans,
                        struct error *error)
{
    begin_line(searcher);
    return add_spans(searcher, QUERY_AND, line, SIZE_MAX, spans, error);
}

/* Whether a match of PART could run on past the end of SPAN. */
static bool may_outrun(const struct query_part *part, struct line_text line, struct match span)
{
    return span.end < line.bytes.size &&
           (!part->made_of || byte_set_has(&part->made_of->bytes, line.bytes.data[span.end]));
}

/* Whether MATCH runs on past END by more than the characters that its spare errors take in. */
static bool outruns(const struct searcher *searcher, const struct query_part *part,
                    struct line_text line, struct match match, size_t end)
{
    for (unsigned left = part->errors; left > 0 && end < match.end; left--)
        end = step_over(searcher, line, end);
    return match.end > end;
}

/* What cover_part does, in one pass of a table. Returns false if the part cannot. */
static bool cover_by_table(struct searcher *searcher, size_t index, struct line_text line,
                           match_list *spans)
{
    const struct query_part *part = &searcher->query->parts.items[index];
    if (!part->matcher.methods->reach || part->rereads || part->errors || searcher->mark_size)
        return false;
    void *scratch = scratch_for(part->matcher, &searcher->parts[index].scratch);
    size_t steps_left = REREAD_A_BYTE * line.bytes.size;
    for (struct match *span = spans->items; span < spans->items + spans->count; span++) {
        size_t next = span + 1 < spans->items + spans->count ? span[1].start : SIZE_MAX;
        struct match starts = {span->start, size_min(span->end, next)};
        if (span->start == span->end && span->end < line.bytes.size)
            starts.end = step_over(searcher, line, span->start);
        while (starts.start < starts.end && may_outrun(part, line, *span)) {
            if (!part->matcher.methods->reach(scratch, line, starts, &span->end, &steps_left))
                return false;
            starts = (struct match){starts.end, size_min(span->end, next)};
        }
    }
    return true;
}

/* Moves the end of each span on to that of every match of part INDEX that starts within it. */
static bool cover_part(struct searcher *searcher, size_t index, struct line_text line,
                       match_list *spans, struct error *error)
{
    const struct query_part *part = &searcher->query->parts.items[index];
    size_t from = 0, read = 0;
    bool begun = false;
    for (struct match *span = spans->items; span < spans->items + spans->count; span++) {
        size_t next = span + 1 < spans->items + spans->count ? span[1].start : SIZE_MAX;
        while (may_outrun(part, line, *span)) {
            from = begun ? size_max(from, span->start) : 0;
            begun = true;
            enum verdict verdict = advance(searcher, index, line, from, SIZE_MAX, error);
            if (verdict != VERDICT_YES)
                return verdict == VERDICT_NO;
            struct match match = searcher->parts[index].next;
            if (match.start >= size_min(size_max(span->end, span->start + 1), next)) {
                from += from == 0;
                break;
            }
            if (match.start >= span->start && outruns(searcher, part, line, match, span->end))
                span->end = match.end;
            from = step_over(searcher, line, match.start);
            read += part->rereads ? match.end - match.start : 0;
            /* Hiding too much is the safe way to give up. */
            if (read > REREAD_A_BYTE * line.bytes.size + REREAD_A_LINE)
                span->end = line.bytes.size;
        }
    }
    return true;
}

bool searcher_cover(struct searcher *searcher, struct line_text line, match_list *spans,
                    struct error *error)
{
    const struct query *query = searcher->query;
    if (!searcher_spans(searcher, line, SIZE_MAX, spans, error))
        return false;
    if (spans->count == 0 || query->options.capture)
        return true;
    for (size_t choice = 0; choice < searcher->chosen.count; choice++) {
        size_t i = searcher->chosen.items[choice];
        const struct query_part *part = &query->parts.items[i];
        if (part->group == GROUP_MAIN && !part->is_covered &&
            !cover_by_table(searcher, i, line, spans) &&
            !cover_part(searcher, i, line, spans, error))
            return false;
    }
    size_t kept = 1;
    for (size_t i = 1; i < spans->count; i++) {
        struct match *previous = &spans->items[kept - 1];
        if (spans->items[i].start < previous->end)
            previous->end = size_max(previous->end, spans->items[i].end);
        else
            spans->items[kept++] = spans->items[i];
    }
    spans->count = kept;
    return true;
}
