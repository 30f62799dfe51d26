/* The inside of a searcher, for its two halves: selecting lines, and finding spans in them. */
#pragma once

#include "cpu/marks.h"
#include "query/query_parts.h"
#include "query/searcher.h"

/* One thread's side of a query part. */
struct part_state {
    void *scratch;
    struct match next; /* in the current line */
    bool exhausted;
    bool postponed; /* NEXT has only a start, before which the part has no match */
};

struct searcher {
    struct query *query;
    void *selector; /* its scratch */
    struct marks marks;
    size_t limit;    /* see searcher_set_limit */
    bool found_last; /* the last text had a selected line */
    struct line_group_record line_group;
    struct part_state *parts;
    void **capturers;
    void *keywords;
    id_list unkeyed; /* the indexes of the parts that have no keywords */

    /* For the current line. */
    id_list chosen; /* the indexes of the parts that it may match, in order */
    size_t mark_size;
    size_t spans_from;   /* where the next span may start */
    size_t previous_end; /* of the last match, or SIZE_MAX */
};

void searcher_look_up_keywords(struct searcher *searcher, struct line_text line);

/* Makes CHOSEN true of LINE. */
static inline void searcher_choose_parts(struct searcher *searcher, struct line_text line)
{
    if (searcher->keywords)
        searcher_look_up_keywords(searcher, line);
}

static inline void *scratch_for(struct matcher matcher, void **scratch)
{
    if (!*scratch)
        *scratch = matcher.methods->open_scratch(matcher.self);
    return *scratch;
}

/* The size of the UTF-8 marks that most patterns must not see in LINE. */
static inline size_t searcher_mark_size(const struct searcher *searcher, struct line_text line)
{
    return searcher->query->options.patterns.skips_marks ? alphabet_mark_size(line.bytes) : 0;
}

static inline struct line_text line_after(struct line_text line, size_t skipped)
{
    return (struct line_text){span_slice(line.bytes, skipped, line.bytes.size), line.cut};
}
