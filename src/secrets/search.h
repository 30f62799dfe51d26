/* One pass over one text, plain or decoded: what the detector's parts share. */
#pragma once

#include "base/buffer.h"
#include "secrets/rule.h"

/* A secret that a rule has found, before the most specific rule is chosen. */
struct candidate {
    uint32_t rule;
    struct match match, place; /* of the whole match and of the secret, in the searched text */
    size_t prefix_size;
    size_t distance; /* from the provider's name */

    /* Filled in by search_propose, and by the decoder. */
    struct span secret, key;
    unsigned depth;
};

typedef LIST_OF(struct candidate) candidate_list;

/* What the passes over a chunk, at every depth, have in common. */
struct search_context {
    const struct rule_set *set;
    const struct origin *origin;
    struct regex_scratch scratch;
    LIST_OF(void *) blocks; /* the decoded texts that candidates point into */
};

struct search {
    struct search_context *context;
    struct span text;
    unsigned depth;
    candidate_list candidates;
    struct match line;  /* the last that search_lines found */
    size_t decoded_end; /* base64 before this offset has been dealt with */
};

/* Applies every rule. Built-in ones start from the stretches in LINES, which are in order. A team's
 * match must start in RANGE, and its keywords may lie in LINES or anywhere outside SELECTED. */
void search_run(struct search *search, const match_list *lines, struct match selected,
                struct match range);

/* Keeps CANDIDATE unless its rule's path, entropy or allowlists rule it out. */
void search_propose(struct search *search, struct candidate candidate);

/* The whole lines that hold PART, without the last terminator. */
struct span search_lines(struct search *search, struct match part);

static inline struct span search_slice(const struct search *search, struct match part)
{
    return span_slice(search->text, part.start, part.end);
}

static inline const struct rule *search_rule(const struct search *search, uint32_t index)
{
    return &search->context->set->rules.items[index];
}

/* The parts. Each proposes what it finds. */

/* Reads the assignment to the name that has a keyword of RULE at offset AT. */
void search_assignment(struct search *search, uint32_t rule, size_t at);

/* Looks for a provider's name before WORD. */
void search_nearby(struct search *search, struct match word);

/* Decodes any base64 text that starts in WORD, and searches that. */
void search_encoded(struct search *search, struct match word);

void search_team(struct search *search, const match_list *lines, struct match selected,
                 struct match range);
