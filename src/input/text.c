#include "input/text.h"

/* Loops over blocks of a fixed size are the ones that compilers vectorize at -O2. */
enum { BLOCK = 64 };

struct text text_begin(const struct reader_options *options, struct span head)
{
    struct text text = {.rule = options->terminator ? options->binary : BINARY_NEVER,
                        .terminator = options->terminator,
                        .binary_from = OFFSET_NONE};
    struct span mark = span_of("\xEF\xBB\xBF");
    if (options->decode_marks && span_starts_with(head, mark))
        text.start = mark.size;
    text.started = text.rule != BINARY_EARLY_NUL || text.start > 0;
    text.watched_until = text.rule == BINARY_GNU         ? OFFSET_NONE
                         : text.rule == BINARY_EARLY_NUL ? TEXT_EARLY_SIZE
                                                         : 0;
    return text;
}

size_t text_leading_nuls(struct span bytes)
{
    static const uint8_t nuls[BLOCK];
    size_t count = 0;
    while (bytes.size - count >= BLOCK && memcmp(bytes.data + count, nuls, BLOCK) == 0)
        count += BLOCK;
    while (count < bytes.size && bytes.data[count] == 0)
        count++;
    return count;
}

static void replace_nuls(uint8_t *bytes, size_t size, uint8_t terminator)
{
    for (; size >= BLOCK; size -= BLOCK, bytes += BLOCK)
        for (size_t i = 0; i < BLOCK; i++)
            bytes[i] = bytes[i] ? bytes[i] : terminator;
    for (size_t i = 0; i < size; i++)
        bytes[i] = bytes[i] ? bytes[i] : terminator;
}

static void watch_for_nul(struct text *text, struct span bytes, uint64_t offset)
{
    if (offset >= text->watched_until)
        return;
    if (bytes.size > text->watched_until - offset)
        bytes.size = (size_t)(text->watched_until - offset);
    const uint8_t *nul = memchr(bytes.data, 0, bytes.size);
    if (!nul)
        return;
    text->binary_from = offset + (size_t)(nul - bytes.data);
    if (text->rule == BINARY_GNU)
        text->binary_from -= text->binary_from % TEXT_GNU_BLOCK;
}

void text_take(struct text *text, uint8_t *bytes, size_t size, uint64_t offset)
{
    size_t skipped = 0;
    if (!text->started) {
        skipped = text_leading_nuls(span_make(bytes, size));
        text->started = skipped < size;
        text->start = offset + skipped;
        text->watched_until = text->start + TEXT_EARLY_SIZE;
    }
    if (skipped == size)
        return;
    if (text->binary_from == OFFSET_NONE)
        watch_for_nul(text, span_make(bytes + skipped, size - skipped), offset + skipped);
    if (text->binary_from != OFFSET_NONE)
        replace_nuls(bytes + skipped, size - skipped, text->terminator);
}

uint64_t text_horizon(const struct text *text, uint64_t end)
{
    if (text->rule != BINARY_GNU || text->binary_from != OFFSET_NONE)
        return end;
    return (end + TEXT_GNU_BLOCK - 1) / TEXT_GNU_BLOCK * TEXT_GNU_BLOCK;
}

static size_t size_through(struct span bytes, const uint8_t *terminator)
{
    return terminator ? (size_t)(terminator - bytes.data) + 1 : 0;
}

size_t text_first_line(const struct text *text, struct span bytes)
{
    return size_through(bytes, memchr(bytes.data, text->terminator, bytes.size));
}

size_t text_whole_lines(const struct text *text, struct span bytes)
{
    return size_through(bytes, memrchr(bytes.data, text->terminator, bytes.size));
}
