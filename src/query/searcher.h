/* The CPU back end: runs a compiled query over text. Each thread has its own searcher. */
#pragma once

#include "query/query.h"
#include "query/selection.h"

/* Text given to searcher_scan has this many readable bytes after it. */
enum { SEARCHER_PADDING = 128 };

struct searcher;

struct searcher *searcher_create(struct query *query);
void searcher_destroy(struct searcher *searcher);

/* From now on, a scan may leave out the selected lines after its first COUNT. 0 means none. */
void searcher_set_limit(struct searcher *searcher, size_t count);

/* Finds the selected lines of TEXT, whose every line has a terminator, and overwrites SELECTION.
 * If CUT, TEXT is one line that was cut short. */
bool searcher_scan(struct searcher *searcher, struct span text, bool cut, enum detail detail,
                   struct selection *selection, struct error *error);

/* Builds the part of the table that TEXT, as above, leads to. A scan may skip most of a text. */
void searcher_warm(struct searcher *searcher, struct span text);

/* The exact answer for one line. */
enum verdict searcher_settle(struct searcher *searcher, struct line_text line, struct error *error);

/* Overwrites SPANS with the first MOST matches of the main patterns, as -o takes them. None is
 * empty, unless the query keeps those. */
bool searcher_spans(struct searcher *searcher, struct line_text line, size_t most,
                    match_list *spans, struct error *error);

/* Goes on where the searcher's last call, for the spans of the same line, stopped. */
bool searcher_more_spans(struct searcher *searcher, struct line_text line, size_t most,
                         match_list *spans, struct error *error);

/* All of the line's spans, each joined with the matches that overlap it, so that no part of any
 * match is left out. Every place is tried as a start. */
bool searcher_cover(struct searcher *searcher, struct line_text line, match_list *spans,
                    struct error *error);

/* The spans of the --and patterns. This ends any search for the line's other spans. */
bool searcher_and_spans(struct searcher *searcher, struct line_text line, match_list *spans,
                        struct error *error);

/* Fills GROUPS, from 0 to query_group_count, for one of the spans of LINE that were last given.
 * A group that took no part is empty. */
bool searcher_groups(struct searcher *searcher, struct line_text line, struct match match,
                     struct match *groups, struct error *error);

/* The leftmost match of the main patterns, which may be empty. */
enum verdict searcher_first_match(struct searcher *searcher, struct line_text line,
                                  struct match *match, struct error *error);

/* Overwrites IDS with the main patterns that match LINE, overlapping or not, in rising order. */
bool searcher_name_patterns(struct searcher *searcher, struct line_text line, id_list *ids,
                            struct error *error);
