/* Decodes base64 that holds text, and searches the text.
 *
 * Wrapped base64 is decoded as one text, but each line is judged by itself, and a secret is placed
 * where its own characters stand. So it does not matter which chunk the first line is in. */
#include <sodium.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "secrets/ascii.h"
#include "secrets/search.h"

enum {
    SAMPLE = 16, /* this many characters of a line must decode to text */
    ENCODED_LEAST = 20,
    WRAPPED_LEAST = 60, /* a shorter line is the last */
    INDENT_MOST = 64,
    PREFIX_MOST = 32, /* base64 may start after a separator this far into a word */
};

/* Where a line of base64 starts, and where its bytes do. */
struct piece {
    size_t encoded, decoded;
};

struct decoding {
    struct buffer bytes;
    LIST_OF(struct piece) pieces;
};

static bool is_base64(uint8_t byte)
{
    return ascii_is_alphanumeric(byte) || byte == '+' || byte == '/' || byte == '-' || byte == '_';
}

/* Decodes up to SAMPLE characters of either alphabet, and returns how many bytes they make. */
static size_t decode_some(struct span encoded, uint8_t bytes[static SAMPLE])
{
    /* Filling up with zeros spares a cut string the refusal of its stray bits. */
    char standard[SAMPLE];
    for (size_t i = 0; i < SAMPLE; i++) {
        uint8_t byte = i < encoded.size ? encoded.data[i] : 'A';
        standard[i] = (char)(byte == '-' ? '+' : byte == '_' ? '/' : byte);
    }
    if (sodium_base642bin(bytes, SAMPLE, standard, SAMPLE, NULL, NULL, NULL,
                          sodium_base64_VARIANT_ORIGINAL_NO_PADDING) != 0)
        return 0;
    return size_min(encoded.size, SAMPLE) * 3 / 4;
}

static bool holds_text(struct span encoded)
{
    uint8_t bytes[SAMPLE];
    size_t size = decode_some(encoded, bytes), at = 0;
    while (at < size && at < 3 && utf8_is_continuation(bytes[at]))
        at++;
    for (uint32_t point = 0; at < size;) {
        size_t step = utf8_decode(bytes + at, size - at, &point);
        if (step == 0)
            return at > 0 && utf8_size(bytes[at]) > size - at;
        if (point < ' ' && !ascii_is_one_of((uint8_t)point, "\t\r\n"))
            return false;
        at += step;
    }
    return size > 0;
}

static size_t run_end(struct span text, size_t at, size_t most)
{
    for (; most > 0 && is_base64(ascii_at(text, at)); most--)
        at++;
    return at;
}

/* The base64 of text always has capitals, which spares decoding most paths and digests. */
static bool looks_encoded(struct span text, size_t start)
{
    bool capital = false;
    for (size_t at = start; at < start + ENCODED_LEAST; at++) {
        if (!is_base64(text.data[at]))
            return false;
        capital |= ascii_is_upper(text.data[at]);
    }
    return capital;
}

/* Returns where the base64 goes on after the line that ends at AT, or 0. */
static size_t continuation(struct span text, size_t at)
{
    at += ascii_at(text, at) == '\r';
    if (ascii_has_at(text, at, span_of("\\n")))
        at++;
    else if (at >= text.size || text.data[at] != '\n')
        return 0;
    size_t next = at + 1;
    while (next - at < INDENT_MOST && ascii_is_one_of(ascii_at(text, next), " \t"))
        next++;
    return holds_text(span_slice(text, next, run_end(text, next, SAMPLE))) ? next : 0;
}

/* Returns where the base64 ends. */
static size_t decode_lines(struct span text, size_t start, struct decoding *decoding)
{
    for (;;) {
        size_t end = run_end(text, start, SIZE_MAX);
        LIST_PUSH(decoding->pieces, (struct piece){start, decoding->bytes.size});
        for (size_t at = start; at < end; at += SAMPLE)
            decoding->bytes.size +=
                decode_some(span_slice(text, at, end), buffer_reserve(&decoding->bytes, SAMPLE));
        bool full = end - start >= WRAPPED_LEAST && (end - start) % 4 == 0;
        if (!full || !(start = continuation(text, end)))
            return end;
    }
}

/* Where the character stands in which the decoded byte at AT starts. */
static size_t encoded_offset(const struct decoding *decoding, size_t at)
{
    size_t low = 0, high = decoding->pieces.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(decoding->pieces.items[middle].decoded <= at ? &low : &high) = middle;
    }
    struct piece piece = decoding->pieces.items[low];
    return piece.encoded + (at - piece.decoded) * 4 / 3;
}

static struct match encoded_place(const struct decoding *decoding, struct match part)
{
    return (struct match){encoded_offset(decoding, part.start),
                          encoded_offset(decoding, part.end - 1) + 1};
}

static void search_decoded(struct search *search, size_t start)
{
    struct decoding decoding = {0};
    search->decoded_end = decode_lines(search->text, start, &decoding);

    struct search inner = {search->context, buffer_span(&decoding.bytes),
                           .depth = search->depth + 1};
    struct match whole = {0, inner.text.size};
    search_run(&inner, &(match_list){&whole, 1, 1}, whole, whole);
    for (size_t i = 0; i < inner.candidates.count; i++) {
        struct candidate candidate = inner.candidates.items[i];
        candidate.match = candidate.place = encoded_place(&decoding, candidate.place);
        LIST_PUSH(search->candidates, candidate);
    }
    if (inner.candidates.count)
        LIST_PUSH(search->context->blocks, decoding.bytes.data);
    else
        buffer_free(&decoding.bytes);
    free(inner.candidates.items);
    free(decoding.pieces.items);
}

void search_encoded(struct search *search, struct match word)
{
    struct span text = search->text;
    if (search->depth == DETECT_DEPTH_LIMIT)
        return;
    size_t field = word.start; /* dots divide a word into fields */
    for (size_t at = size_max(word.start, search->decoded_end); at + ENCODED_LEAST <= word.end;
         at++) {
        uint8_t before = ascii_at(text, at - 1);
        if (before == '.')
            field = at;
        bool starts =
            at == word.start || !ascii_is_alphanumeric(before) || ascii_at(text, at - 2) == '\\';
        if (!starts || at - field > PREFIX_MOST || !looks_encoded(text, at) ||
            !holds_text(span_slice(text, at, word.end)))
            continue;
        search_decoded(search, at);
        at = search->decoded_end;
    }
}
