#include "secrets/keywords.h"

#include <stdlib.h>

#include "secrets/ascii.h"

/* The low five bits of a letter are the same in both cases. */
enum { BITS = 5, HASHED_BYTES = 3, CHAIN_COUNT = 1 << (BITS * HASHED_BYTES) };

static uint32_t roll(uint32_t hash, uint8_t byte)
{
    return (hash << BITS | (byte & ((1U << BITS) - 1))) & (CHAIN_COUNT - 1);
}

void keywords_add(struct keywords *index, struct keyword keyword)
{
    if (!index->chains)
        index->chains = memory_zeroed(CHAIN_COUNT, sizeof *index->chains);
    uint32_t first = 0, count = 1;
    for (size_t i = 0; i < HASHED_BYTES; i++) {
        first = roll(first, i < keyword.word.size ? keyword.word.data[i] : 0);
        if (i >= keyword.word.size)
            count <<= BITS; /* A short word joins the chain of whatever may follow it. */
    }
    for (uint32_t hash = first; hash < first + count; hash++) {
        LIST_PUSH(index->links,
                  (struct keyword_link){(uint32_t)index->all.count, index->chains[hash]});
        index->chains[hash] = (uint32_t)index->links.count;
    }
    LIST_PUSH(index->all, keyword);
}

void keywords_free(struct keywords *index)
{
    free(index->all.items);
    free(index->links.items);
    free(index->chains);
}

/* Moves AT past the next offset that has a chain, and returns the chain; or 0 at the end. */
static uint32_t next_chain(struct keyword_cursor *cursor)
{
    const uint32_t *chains = cursor->index->chains;
    struct span text = cursor->text;
    size_t at = cursor->at, end = cursor->end;
    uint32_t hash = roll(roll(0, ascii_at(text, at)), ascii_at(text, at + 1)), link = 0;
    for (; at < end && !link; at++) {
        hash = roll(hash, ascii_at(text, at + 2));
        link = chains[hash];
    }
    cursor->at = at;
    return link;
}

const struct keyword *keywords_next(struct keyword_cursor *cursor, size_t *place)
{
    const struct keywords *index = cursor->index;
    while (index->chains && (cursor->link || (cursor->link = next_chain(cursor)))) {
        struct keyword_link link = index->links.items[cursor->link - 1];
        const struct keyword *keyword = &index->all.items[link.keyword];
        cursor->link = link.next;
        *place = cursor->at - 1;
        if (ascii_has_at(cursor->text, *place, keyword->word))
            return keyword;
    }
    return NULL;
}
