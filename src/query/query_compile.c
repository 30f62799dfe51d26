/* Turns the patterns that a query has gathered into its line table and its exact parts. */
#include "query/query_parts.h"

#include <stdlib.h>

#include "pattern/syntax/locale.h"
#include "query/matchers/backtrack.h"
#include "query/matchers/fuzzy_list.h"

/* By the number of errors: a longer list of fixed strings is searched for by its pieces. A table
 * reads ten times as fast, but past these sizes it takes over a third of a second to build. */
static const size_t fuzzy_tabled_most[QUERY_FUZZY_LIMIT + 1] = {[1] = 128, [2] = 12, [3] = 4};
enum { FUZZY_TABLED_BYTES = 16 << 10 };

_Static_assert((int)QUERY_FUZZY_LIMIT == (int)FUZZY_ERRORS_MOST,
               "the list's matcher takes any number");

/* The trie knows no errors. So each fixed string becomes a tree, or goes to a fuzzy list. */
static bool replace_literals(struct query *query, struct error *error)
{
    struct literal_list *literals = &query->literals;
    const struct query_options *options = &query->options;
    bool few = literals->strings.count <= fuzzy_tabled_most[options->fuzzy] &&
               literals->arena.size <= FUZZY_TABLED_BYTES;
    size_t kept = 0;
    for (size_t i = 0; i < literals->strings.count; i++) {
        struct literal literal = literals->strings.items[i];
        struct span text = literal_text(literals, literal);
        size_t length = 0;
        for (size_t at = 0; at < text.size; at++)
            length += !literals->alphabet.utf8 || !utf8_is_continuation(text.data[at]);
        if (!few && length > options->fuzzy && !memchr(text.data, '\r', text.size)) {
            literals->strings.items[kept++] = literal;
            continue;
        }
        struct parsed_pattern parsed;
        if (!parse_pattern(&query->tree, &options->patterns, SYNTAX_FIXED, text, &parsed, error))
            return false;
        struct nfa_pattern pattern = {.root = parsed.root, .id = literal.id};
        LIST_PUSH(query->tabled, pattern);
        if (!query_add_to_filter(query, pattern, true, error))
            return false;
    }
    literals->strings.count = kept;
    if (kept == 0)
        return true;
    struct query_part part = {.errors = options->fuzzy};
    if (!fuzzy_list_create(literals, options->fuzzy, options->patterns.boundary,
                           &query->filter_strings, &part.matcher, error))
        return false;
    LIST_PUSH(query->parts, part);
    query->fuzzy_list = part.matcher;
    literals->strings.count = 0;
    query->plan.exact = false;
    return true;
}

/* A table that only filters must err towards yes. So it leaves out what is forbidden, and the
 * boundary, which PCRE2 and other matchers draw by their own rules. */
static void create_selector(struct query *query)
{
    nfa_pattern_list *patterns = &query->filtered;
    size_t kept = 0;
    for (size_t i = 0; i < patterns->count; i++)
        if (query->plan.exact || patterns->items[i].group != GROUP_FORBIDDEN)
            patterns->items[kept++] = patterns->items[i];
    struct nfa_source source = query_source(query, patterns->items, kept);
    source.literals =
        query->filter_strings.strings.count ? &query->filter_strings : &query->literals;
    source.prefers_first &= !query->options.covers;
    if (!query->plan.exact)
        source.boundary = BOUNDARY_NONE;
    if (query->names_mark)
        source.marks = MARKS_SELECT;
    query->selector = table_matcher_create(&source, query->options.table_budget);
}

static int compare_groups(const void *left, const void *right)
{
    const struct nfa_pattern *a = left;
    const struct nfa_pattern *b = right;
    return a->group != b->group ? (int)a->group - (int)b->group : (a->id > b->id) - (a->id < b->id);
}

/* A match with errors to spare would take in the characters around it. So where one with fewer
 * overlaps it, that is the span. TABLED is the source of the main patterns' tables, or NULL. */
static void add_refining_parts(struct query *query, const struct nfa_source *tabled)
{
    for (unsigned errors = query->options.fuzzy; errors-- > 0;) {
        struct query_part part = {.refines = true, .errors = errors};
        if (query->fuzzy_list.methods) {
            part.matcher = fuzzy_list_restrict(query->fuzzy_list, errors);
            LIST_PUSH(query->parts, part);
        }
        if (tabled) {
            struct nfa_source source = *tabled;
            source.errors = errors;
            query_add_tables(query, &source, part);
        }
    }
}

/* Gives each group's tabled patterns a part of their own, unless the selector is just that. */
static void create_table_parts(struct query *query)
{
    struct nfa_pattern *patterns = query->tabled.items;
    size_t count = query->tabled.count;
    bool mixed = false;
    for (size_t i = 0; i < count; i++)
        mixed |= patterns[i].group != GROUP_MAIN;
    if (!mixed && query->parts.count == 0) {
        query->main_tables = query->selector.matcher.self;
        const struct nfa_source *source = &automaton_nfa(query->main_tables->automaton)->source;
        query_add_table_part(query, (struct query_part){.matcher = query->selector.matcher});
        add_refining_parts(query, source);
        return;
    }
    bool has_other_main_part = false;
    for (size_t i = 0; i < query->parts.count; i++)
        has_other_main_part |= query->parts.items[i].group == GROUP_MAIN;
    if (mixed)
        qsort(patterns, count, sizeof *patterns, compare_groups);
    size_t end = 0;
    for (uint32_t group = GROUP_MAIN; group <= GROUP_FORBIDDEN; group++) {
        size_t start = end;
        while (end < count && patterns[end].group == group)
            patterns[end++].group = GROUP_MAIN;
        bool main = group == GROUP_MAIN;
        if (start == end && !(main && query->literals.strings.count)) {
            if (main)
                add_refining_parts(query, NULL);
            continue;
        }
        struct nfa_source source =
            query_source(query, start == end ? NULL : patterns + start, end - start);
        source.literals = main ? &query->literals : NULL;
        source.errors = main ? source.errors : 0;
        source.prefers_first &= !query->options.covers;
        struct table_matcher *tables =
            query_add_tables(query, &source, (struct query_part){.group = group});
        if (main)
            add_refining_parts(query, &source);
        if (main && !has_other_main_part)
            query->main_tables = tables;
    }
}

static struct matcher create_context_tables(const struct query *query,
                                            const nfa_pattern_list *patterns)
{
    struct nfa_source source = query_source(query, patterns->items, patterns->count);
    source.boundary = BOUNDARY_NONE;
    source.prefers_first = false;
    return table_matcher_create(&source, query->options.table_budget).matcher;
}

static void create_context_part(struct query *query)
{
    struct matcher lines = create_context_tables(query, &query->context_lines);
    struct matcher spans = create_context_tables(query, &query->context_spans);
    if (query->context_lines.count == query->main_count) {
        query->main_tables = lines.self;
        query->tally_tables = spans.self;
    }
    LIST_PUSH(query->parts,
              (struct query_part){.matcher = narrowed_matcher_create(lines, spans, query->narrow)});
}

/* Tables read bytes. In EUC no byte of a longer character is ASCII, so patterns that know only
 * ASCII are safe. In GBK, Big5 and Shift-JIS, a letter may be the second half of a character. */
static bool suits_locale(const struct query *query, const struct nfa *nfa, struct error *error)
{
    const char *encoding = locale_legacy_encoding();
    if (!encoding || (strncmp(encoding, "EUC-", 4) == 0 && query->plan.exact &&
                      !nfa->beyond_ascii && !nfa->sees_words))
        return true;
    return error_set(error,
                     "cannot match whole characters in this locale's encoding, %s: use a UTF-8 "
                     "locale with --encoding=%s, or LC_ALL=C to match bytes",
                     encoding, encoding);
}

/* The line table then only finds the keys of matches, and no part confirms its lines. */
static bool compile_crossers(struct query *query, struct error *error)
{
    bool has_conditions = query->and_count > 0;
    for (size_t i = 0; i < query->filtered.count; i++)
        has_conditions |= query->filtered.items[i].group != GROUP_MAIN;
    for (size_t i = 0; i < query->parts.count; i++)
        has_conditions |= query->parts.items[i].group != GROUP_MAIN;
    if (has_conditions || query->texts.count < query->main_count || query->options.fuzzy)
        return error_set(error, "a pattern that can match across lines cannot go with --and, "
                                "--not, --fuzzy, presets or indicators");
    for (size_t i = 0; i < query->texts.count; i++) {
        const struct query_text *kept = &query->texts.items[i];
        struct query_capturer crosser = kept->capturer;
        if (!(crosser.covers_longest ? backtrack_translate : backtrack_compile)(
                &query->options.patterns, kept->syntax, buffer_span(&kept->text), 0,
                &crosser.matcher, error))
            return false;
        LIST_PUSH(query->crossers, crosser);
    }
    if (query->main_count > 1) {
        line_group_destroy(query->line_group);
        query->line_group = NULL;
    }
    query->plan.exact = false;
    query->globs.count = 0;
    return true;
}

bool query_compile(struct query *query, struct error *error)
{
    const struct query_options *options = &query->options;
    if (query->selector.matcher.methods)
        return true;
    if (options->fuzzy && (options->capture || options->wants_groups))
        return error_set(error, "a match under --fuzzy has no groups");
    if (options->capture && query->capturers.count == 0)
        return error_set(error, "no pattern has a group %u to capture", options->capture);
    if (query->crosses_lines && !compile_crossers(query, error))
        return false;
    if (options->fuzzy && !replace_literals(query, error))
        return false;
    /* Strings of digits, or of Chinese, can then be matched byte by byte. */
    query->literals.folded &= query->literals.cased || options->fuzzy;
    if (!query_plan_keywords(query, error))
        return false;
    if (query->globs.count == query->filtered.count && query->literals.strings.count == 0 &&
        options->patterns.boundary != BOUNDARY_WORD && !options->fuzzy) {
        query->plan.globs = query->globs.items;
        query->plan.glob_count = query->globs.count;
    }
    create_selector(query);
    if (query->narrow)
        create_context_part(query);
    create_table_parts(query);
    struct table_matcher *selector = query->selector.matcher.self;
    const struct nfa *nfa = automaton_nfa(selector->automaton);
    query->plan.lines = automaton_table(selector->automaton, DFA_LINES);
    prefilter_hash_strings(&selector->prefilter, nfa, query->plan.lines);
    bool suits = suits_locale(query, nfa, error);
    query->plan.exact |= query->crosses_lines;
    return suits;
}
