/* The inside of a query, for the searcher. */
#pragma once

#include "cpu/line_group.h"
#include "query/matchers/table_matcher.h"
#include "query/query.h"

/* One of the matchers that together give the exact answers. */
struct query_part {
    struct matcher matcher;
    uint32_t group;
    uint32_t first_id;              /* added to the ids that the matcher names */
    bool names_mark;                /* it is given a line's UTF-8 mark too */
    bool only_covers;               /* only searcher_cover asks it anything */
    bool is_covered;                /* another part covers all of its matches */
    bool has_keywords;              /* it is asked only about lines that hold one of them */
    bool rereads;                   /* a match from every place would take quadratic time */
    unsigned errors;                /* how many a match may have */
    const struct byte_run *made_of; /* if known, the bytes of its matches */
    bool refines; /* it only offers spans with fewer errors than the parts before it do */
};

/* A pattern that the table of keywords names. */
struct query_keyed {
    uint32_t part;
    size_t second_start, second_end; /* in second_strings: another string of all its matches */
};

/* A pattern whose groups are wanted. */
struct query_capturer {
    struct matcher matcher;
    uint32_t groups_before, group_count;
    bool names_mark;
    bool covers_longest;     /* across lines: its first alternative could hide a longer one */
    uint32_t newline_within; /* across lines: as newlines_first_within */
};

struct query_text {
    enum syntax syntax;
    struct buffer text;
    struct query_capturer capturer; /* but for its matcher */
};

struct query_group_name {
    const char *name;              /* the tree's */
    uint32_t number, first_number; /* its own, and that of the first group of this name */
};

typedef LIST_OF(struct nfa_pattern) nfa_pattern_list;

struct query {
    struct query_options options;
    struct query_plan plan;

    struct tree tree;
    struct literal_list literals;
    /* If there are any, the line table has these in place of the literals: their pieces under
     * fuzzy, or they and the keywords of other patterns. */
    struct literal_list filter_strings;
    struct buffer literal_scratch;
    nfa_pattern_list filtered; /* what the line table is built from, with the literals */
    nfa_pattern_list tabled;   /* those that tables can answer in full */
    nfa_pattern_list context_lines, context_spans; /* from query_add_in_context */
    span_narrower *narrow;
    LIST_OF(uint32_t) globs;
    uint32_t main_count, and_count, group_count;
    bool names_mark; /* some pattern does */
    size_t state_count;

    struct selector selector; /* the line table and its prefilter, as a rule */
    LIST_OF(struct query_part) parts;
    struct matcher fuzzy_list;   /* if it has methods, one of the parts */
    bool first_part_wins;        /* among matches from one place, and not the longest */
    nfa_pattern_list part_roots; /* patterns that have their part's index as their id */
    struct matcher keywords; /* if it has methods, it names those of KEYED that a line may match */
    struct literal_list keyword_strings; /* its fixed strings */
    LIST_OF(struct query_keyed) keyed;
    struct buffer second_strings;
    LIST_OF(struct query_capturer) capturers;
    /* Under multiline: every main pattern, until it is known whether any crosses lines. */
    LIST_OF(struct query_text) texts;
    bool crosses_lines;
    struct lead lead;
    struct line_group *line_group; /* if set, the CPU finds key lines by it and not by the table */
    LIST_OF(struct query_capturer) crossers; /* if so, the same, compiled */
    LIST_OF(struct query_group_name) group_names;
    struct table_matcher *main_tables, *tally_tables; /* if that is the only main part */
};

/* What tables for COUNT PATTERNS are made from, as a rule. */
struct nfa_source query_source(const struct query *query, const struct nfa_pattern *patterns,
                               size_t count);

/* Adds PART, whose matcher is a struct table_matcher. */
void query_add_table_part(struct query *query, struct query_part part);

/* Adds a part that SOURCE's tables serve, and returns them. */
struct table_matcher *query_add_tables(struct query *query, const struct nfa_source *source,
                                       struct query_part part);

/* Adds the pattern to the line table's. It is EXACT if its tree selects just the right lines. */
bool query_add_to_filter(struct query *query, struct nfa_pattern pattern, bool exact,
                         struct error *error);

/* Notes that the next part to be added matches only where the pattern at ROOT, or another so noted,
 * does. */
void query_note_root(struct query *query, uint32_t root);

/* To be called when all patterns are added, before the line table is made. */
bool query_plan_keywords(struct query *query, struct error *error);

/* Gives the first group of each name the match of any namesake in GROUPS that has one. */
void query_share_named_groups(const struct query *query, struct match *groups);
