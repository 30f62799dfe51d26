/* A set of bytes, and a guess at how often text holds one of them. */
#pragma once

#include "pattern/tree.h"

struct byte_set {
    uint64_t bits[4];
};

static inline bool byte_set_has(const struct byte_set *set, uint8_t byte)
{
    return set->bits[byte / 64] >> (byte % 64) & 1;
}

static inline void byte_set_add(struct byte_set *set, uint8_t byte)
{
    set->bits[byte / 64] |= UINT64_C(1) << (byte % 64);
}

void byte_set_unite(struct byte_set *set, const struct byte_set *other);

/* Writes the members in order, and returns their count. */
size_t byte_set_list(const struct byte_set *set, uint8_t members[static 256]);

/* The share of a typical text's bytes that are members, from 0 to 1. */
double byte_set_frequency(const struct byte_set *set);

enum { SPELLING_MOST = 8 };

/* How a choice of symbols is written in a line. */
struct spelling {
    struct byte_set single;         /* the symbols of one byte */
    uint32_t longer[SPELLING_MOST]; /* the others, unless there are too many */
    size_t longer_count;
    bool unlisted; /* any byte beyond ASCII may be part of a member */
    bool loose;    /* whether a CR is a member depends on its place */
};

void spelling_add(struct spelling *spelling, const struct alphabet *alphabet, uint32_t symbol);

/* NODE is a symbol or a set. */
struct spelling spelling_of_node(const struct tree *tree, const struct alphabet *alphabet,
                                 const struct node *node);

/* SYMBOL, or with FOLDED all that fold alike. */
struct spelling spelling_of_symbol(const struct alphabet *alphabet, uint32_t symbol, bool folded);
