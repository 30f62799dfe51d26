/* Numbers distinct byte strings from 0, in order of arrival, and keeps a copy of each.
 *
 * All zeros is an empty table. Calls on a const table may run in parallel. */
#pragma once

#include "base/buffer.h"

#define INTERN_ABSENT UINT32_MAX

struct intern {
    struct buffer bytes;
    LIST_OF(size_t) ends;
    struct intern_slot *slots;
    size_t slot_count;
};

/* Returns KEY's id. It was new if the id equals the count before the call. */
uint32_t intern_add(struct intern *table, struct span key);
uint32_t intern_find(const struct intern *table, struct span key);

/* The bytes last until the next intern_add. */
static inline struct span intern_get(const struct intern *table, uint32_t id)
{
    return span_slice(buffer_span(&table->bytes), id ? table->ends.items[id - 1] : 0,
                      table->ends.items[id]);
}

static inline size_t intern_count(const struct intern *table)
{
    return table->ends.count;
}

/* The bytes of memory that the table holds. */
size_t intern_footprint(const struct intern *table);

void intern_free(struct intern *table);
