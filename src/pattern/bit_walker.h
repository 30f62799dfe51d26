/* A walker for small NFAs whose tables blow up, such as that of `a.{30}b`.
 *
 * The paths are the bits of two words. A step of all paths is the union of the steps of each eight,
 * and those are few enough to remember. One thread uses a bit walker. */
#pragma once

#include "pattern/walker.h"

struct bit_walker;

/* Returns NULL if NFA is too large, has fixed strings, or has more groups than the main one. */
struct bit_walker *bit_walker_create(const struct nfa *nfa);
void bit_walker_destroy(struct bit_walker *bits);

/* Whether a match starts in LINE at FROM or later. BEHIND is what lies before FROM. */
bool bit_walker_finds(struct bit_walker *bits, struct line_text line, size_t from,
                      enum side behind);
