#include "query/matchers/fuzzy_list.h"

#include <stdlib.h>

#include "pattern/automata/simulator.h"

enum {
    BAND = 2 * FUZZY_ERRORS_MOST + 1,
    TOO_FAR = FUZZY_ERRORS_MOST + 1,
    KEY_MOST = 8, /* a piece is looked up by this many symbols */
    GATE_KEY_MOST = 4,
    GATE_BITS = 18,
};

/* Positions index the list's symbols. */
struct fuzzy_piece {
    uint32_t string_start, start, end, string_end;
    uint32_t id;
    uint32_t hash;
    uint32_t next; /* in its bucket: an index plus 1 */
};

struct fuzzy_list {
    struct alphabet alphabet;
    enum boundary boundary;
    bool folded;
    unsigned errors;
    uint32_t ascii_folds[0x80];
    LIST_OF(uint32_t) symbols;
    LIST_OF(struct fuzzy_piece) pieces;
    uint32_t *buckets;
    unsigned bucket_bits;
    size_t gate_key;
    uint32_t gate_factors[GATE_KEY_MOST];
    uint8_t gate[1 << GATE_BITS]; /* by the first GATE_KEY symbols: a bit for each size of key */
};

struct fuzzy_matcher {
    struct fuzzy_list *list;
    unsigned errors;
    bool owns_list;
};

/* Positions index the line's symbols. */
struct fuzzy_match {
    uint32_t start, end, id;
};

struct fuzzy_scratch {
    const struct fuzzy_list *list;
    unsigned errors;
    struct line_text line;
    LIST_OF(uint32_t) symbols;
    LIST_OF(uint32_t) offsets; /* of each symbol, and of the end */
    LIST_OF(struct fuzzy_match) matches;
    size_t next_match;
};

static inline uint32_t hash_symbols(const uint32_t *symbols, size_t count)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = hash * 131 + symbols[i];
    return hash * 0x9E3779B1U;
}

/* SYMBOLS has GATE_KEY_MOST readable, of which the list's factors may ignore the last ones. */
static inline size_t gate_index(const struct fuzzy_list *list, const uint32_t *symbols)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < GATE_KEY_MOST; i++)
        hash += symbols[i] * list->gate_factors[i];
    return hash >> (32 - GATE_BITS);
}

/* Sets the distance from PATTERN to each start of TEXT whose size is within ERRORS of its own,
 * shortest first. Both are read by STEP. Returns false if none is near enough. */
static bool measure(const uint32_t *pattern, size_t pattern_size, const uint32_t *text,
                    size_t text_size, ptrdiff_t step, unsigned errors,
                    uint8_t distances[static BAND + 1])
{
    ptrdiff_t first = step < 0 ? -1 : 0;
    for (size_t i = 0; i <= BAND; i++)
        distances[i] = i >= errors && i <= 2 * (size_t)errors && i - errors <= text_size
                           ? (uint8_t)(i - errors)
                           : TOO_FAR;
    for (size_t row = 1; row <= pattern_size; row++) {
        uint32_t wanted = pattern[first + step * (ptrdiff_t)(row - 1)];
        size_t left = TOO_FAR, least = TOO_FAR;
        for (size_t i = 0; i <= 2 * (size_t)errors; i++) {
            size_t taken = row + i - errors; /* wraps round if there is no such start */
            size_t distance = size_min(left, distances[i + 1]) + 1;
            if (taken - 1 < text_size)
                distance =
                    size_min(distance, (size_t)distances[i] +
                                           (text[first + step * (ptrdiff_t)(taken - 1)] != wanted));
            left = taken <= text_size ? size_min(distance, TOO_FAR) : TOO_FAR;
            distances[i] = (uint8_t)left;
            least = size_min(least, left);
        }
        if (least > errors)
            return false;
    }
    return true;
}

static enum side side_at(const struct fuzzy_scratch *scratch, size_t index)
{
    if (index >= scratch->symbols.count)
        return index == scratch->symbols.count && scratch->line.cut ? SIDE_CUT : SIDE_EDGE;
    return alphabet_is_word(&scratch->list->alphabet, scratch->symbols.items[index]) ? SIDE_WORD
                                                                                     : SIDE_OTHER;
}

static bool within_boundary(const struct fuzzy_scratch *scratch, size_t start, size_t end)
{
    enum boundary boundary = scratch->list->boundary;
    return boundary == BOUNDARY_NONE ||
           (boundary_lets_start(boundary, side_at(scratch, start - 1)) &&
            boundary_lets_end(boundary, side_at(scratch, end)));
}

/* Adds the matches in which PIECE stands intact at AT. */
static void add_matches(struct fuzzy_scratch *scratch, const struct fuzzy_piece *piece, size_t at)
{
    const struct fuzzy_list *list = scratch->list;
    const uint32_t *string = list->symbols.items;
    const uint32_t *line = scratch->symbols.items;
    size_t size = piece->end - piece->start;
    size_t head = piece->start - piece->string_start, tail = piece->string_end - piece->end;
    uint8_t before[BAND + 1], after[BAND + 1];
    if (size > scratch->symbols.count - at ||
        memcmp(line + at, string + piece->start, size * sizeof *line) != 0 ||
        !measure(string + piece->start, head, line + at, at, -1, list->errors, before) ||
        !measure(string + piece->end, tail, line + at + size, scratch->symbols.count - at - size, 1,
                 list->errors, after))
        return;
    for (size_t i = 0; i < BAND; i++) {
        for (size_t j = 0; j < BAND && before[i] <= list->errors; j++) {
            size_t start = at - (head + i - list->errors);
            size_t end = at + size + tail + j - list->errors;
            if ((unsigned)before[i] + after[j] <= scratch->errors &&
                within_boundary(scratch, start, end))
                LIST_PUSH(scratch->matches,
                          (struct fuzzy_match){(uint32_t)start, (uint32_t)end, piece->id});
        }
    }
}

/* A final CR is left out, as no edit may take it. */
static void read_symbols(struct fuzzy_scratch *scratch, struct line_text line)
{
    const struct fuzzy_list *list = scratch->list;
    scratch->line = line;
    LIST_RESERVE(scratch->symbols, line.bytes.size + GATE_KEY_MOST);
    LIST_RESERVE(scratch->offsets, line.bytes.size + 1);
    size_t count = 0;
    uint32_t *symbols = scratch->symbols.items, *offsets = scratch->offsets.items;
    for (; count + 1 < line.bytes.size && line.bytes.data[count] < 0x80; count++) {
        symbols[count] = list->ascii_folds[line.bytes.data[count]];
        offsets[count] = (uint32_t)count;
    }
    for (size_t at = count;; count++) {
        uint32_t symbol = 0;
        offsets[count] = (uint32_t)at;
        at += alphabet_read(&list->alphabet, line, at, &symbol);
        if (symbol >= SYMBOL_FINAL_CR)
            break;
        symbols[count] = symbol < 0x80  ? list->ascii_folds[symbol]
                         : list->folded ? alphabet_fold(&list->alphabet, symbol)
                                        : symbol;
    }
    memset(symbols + count, 0, GATE_KEY_MOST * sizeof *symbols);
    scratch->symbols.count = count;
}

/* Lists the matches in LINE: all of them, or if ANY at least one. */
static bool search(struct fuzzy_scratch *scratch, struct line_text line, bool any,
                   struct error *error)
{
    const struct fuzzy_list *list = scratch->list;
    if (line.bytes.size >= UINT32_MAX)
        return error_set(error, "cannot find fuzzy matches in a line of 4 GiB or more");
    read_symbols(scratch, line);
    scratch->matches.count = scratch->next_match = 0;
    size_t count = scratch->symbols.count;
    for (size_t at = 0; at + list->gate_key <= count && !(any && scratch->matches.count); at++) {
        const uint32_t *symbols = scratch->symbols.items + at;
        for (unsigned sizes = list->gate[gate_index(list, symbols)]; sizes; sizes &= sizes - 1) {
            size_t size = (size_t)__builtin_ctz(sizes) + 1;
            if (size > count - at)
                break;
            uint32_t hash = hash_symbols(symbols, size);
            for (uint32_t next = list->buckets[hash >> (32 - list->bucket_bits)]; next;
                 next = list->pieces.items[next - 1].next)
                if (list->pieces.items[next - 1].hash == hash)
                    add_matches(scratch, &list->pieces.items[next - 1], at);
        }
    }
    return true;
}

static enum verdict matches(void *opaque, struct line_text line, struct error *error)
{
    struct fuzzy_scratch *scratch = opaque;
    if (!search(scratch, line, true, error))
        return VERDICT_FAILED;
    return scratch->matches.count ? VERDICT_YES : VERDICT_NO;
}

/* Leftmost first, then longest first. */
static int compare_matches(const void *left, const void *right)
{
    const struct fuzzy_match *a = left;
    const struct fuzzy_match *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->end < b->end) - (a->end > b->end);
}

static enum verdict find(void *opaque, struct line_text line, size_t from, struct match *match,
                         struct error *error)
{
    struct fuzzy_scratch *scratch = opaque;
    if (from == 0 && !search(scratch, line, false, error))
        return VERDICT_FAILED;
    struct fuzzy_match *all = scratch->matches.items;
    size_t count = scratch->matches.count;
    if (from == 0 && count > 1)
        qsort(all, count, sizeof *all, compare_matches);
    const uint32_t *offsets = scratch->offsets.items;
    while (scratch->next_match < count && offsets[all[scratch->next_match].start] < from)
        scratch->next_match++;
    if (scratch->next_match == count)
        return VERDICT_NO;
    struct fuzzy_match next = all[scratch->next_match];
    *match = (struct match){offsets[next.start], offsets[next.end]};
    return VERDICT_YES;
}

static bool name_patterns(void *opaque, struct line_text line, id_list *ids, struct error *error)
{
    struct fuzzy_scratch *scratch = opaque;
    if (!search(scratch, line, false, error))
        return false;
    for (size_t i = 0; i < scratch->matches.count; i++)
        LIST_PUSH(*ids, scratch->matches.items[i].id);
    return true;
}

static void *open_scratch(void *self)
{
    const struct fuzzy_matcher *matcher = self;
    struct fuzzy_scratch *scratch = memory_zeroed(1, sizeof *scratch);
    scratch->list = matcher->list;
    scratch->errors = matcher->errors;
    return scratch;
}

static void close_scratch(void *opaque)
{
    struct fuzzy_scratch *scratch = opaque;
    free(scratch->symbols.items);
    free(scratch->offsets.items);
    free(scratch->matches.items);
    free(scratch);
}

static void destroy(void *self)
{
    struct fuzzy_matcher *matcher = self;
    if (matcher->owns_list) {
        free(matcher->list->symbols.items);
        free(matcher->list->pieces.items);
        free(matcher->list->buckets);
        free(matcher->list);
    }
    free(matcher);
}

static struct matcher create_matcher(struct fuzzy_matcher value)
{
    static const struct matcher_methods methods = {.open_scratch = open_scratch,
                                                   .close_scratch = close_scratch,
                                                   .destroy = destroy,
                                                   .matches = matches,
                                                   .find = find,
                                                   .name_patterns = name_patterns};
    struct fuzzy_matcher *matcher = memory_allocate(1, sizeof *matcher);
    *matcher = value;
    return (struct matcher){&methods, matcher};
}

static void add_string(struct fuzzy_list *list, struct span text, uint32_t id)
{
    uint32_t start = (uint32_t)list->symbols.count;
    for (size_t at = 0; at < text.size;) {
        uint32_t symbol = 0;
        at += alphabet_read(&list->alphabet, (struct line_text){text, .cut = true}, at, &symbol);
        LIST_PUSH(list->symbols, symbol);
    }
    size_t size = list->symbols.count - start, count = list->errors + 1;
    for (size_t i = 0; i < count; i++) {
        struct fuzzy_piece piece = {start, start + (uint32_t)(size * i / count),
                                    start + (uint32_t)(size * (i + 1) / count),
                                    start + (uint32_t)size, .id = id};
        LIST_PUSH(list->pieces, piece);
        list->gate_key = size_min(list->gate_key, piece.end - piece.start);
    }
}

static void index_pieces(struct fuzzy_list *list)
{
    static const uint32_t factors[GATE_KEY_MOST] = {0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35, 0x27D4EB2F};
    memcpy(list->gate_factors, factors, list->gate_key * sizeof *factors);
    for (size_t i = 0; i < GATE_KEY_MOST; i++)
        LIST_PUSH(list->symbols, 0);
    for (list->bucket_bits = 4; (size_t)1 << list->bucket_bits < list->pieces.count;)
        list->bucket_bits++;
    list->buckets = memory_zeroed((size_t)1 << list->bucket_bits, sizeof *list->buckets);
    for (size_t i = 0; i < list->pieces.count; i++) {
        struct fuzzy_piece *piece = &list->pieces.items[i];
        const uint32_t *symbols = list->symbols.items + piece->start;
        size_t size = size_min(piece->end - piece->start, KEY_MOST);
        list->gate[gate_index(list, symbols)] |= (uint8_t)(1U << (size - 1));
        piece->hash = hash_symbols(symbols, size);
        uint32_t *bucket = &list->buckets[piece->hash >> (32 - list->bucket_bits)];
        piece->next = *bucket;
        *bucket = (uint32_t)i + 1;
    }
}

static bool list_pieces(const struct fuzzy_list *list, struct literal_list *pieces,
                        struct error *error)
{
    struct buffer text = {0};
    bool added = true;
    for (size_t i = 0; added && i < list->pieces.count; i++) {
        text.size = 0;
        for (size_t at = list->pieces.items[i].start; at < list->pieces.items[i].end; at++) {
            uint8_t *room = buffer_reserve(&text, UTF8_LONGEST);
            text.size += alphabet_encode(&list->alphabet, list->symbols.items[at], room);
        }
        added = literal_list_add(pieces, buffer_span(&text), 0, error);
    }
    buffer_free(&text);
    return added;
}

bool fuzzy_list_create(const struct literal_list *strings, unsigned errors, enum boundary boundary,
                       struct literal_list *pieces, struct matcher *matcher, struct error *error)
{
    struct fuzzy_list *list = memory_zeroed(1, sizeof *list);
    list->alphabet = strings->alphabet;
    list->boundary = boundary;
    list->folded = strings->folded;
    list->errors = errors;
    list->gate_key = GATE_KEY_MOST;
    for (uint32_t symbol = 0; symbol < COUNT_OF(list->ascii_folds); symbol++)
        list->ascii_folds[symbol] = list->folded ? alphabet_fold(&list->alphabet, symbol) : symbol;
    for (size_t i = 0; i < strings->strings.count; i++)
        add_string(list, literal_text(strings, strings->strings.items[i]),
                   strings->strings.items[i].id);
    index_pieces(list);
    *matcher = create_matcher((struct fuzzy_matcher){list, errors, .owns_list = true});
    if (list_pieces(list, pieces, error))
        return true;
    destroy(matcher->self);
    return false;
}

struct matcher fuzzy_list_restrict(struct matcher matcher, unsigned errors)
{
    const struct fuzzy_matcher *whole = matcher.self;
    return create_matcher((struct fuzzy_matcher){.list = whole->list, .errors = errors});
}
