#include "base/intern.h"

#include <stdlib.h>

#include "base/hash.h"

struct intern_slot {
    uint32_t hash;
    uint32_t id_plus_one; /* 0 in an empty slot */
};

static struct intern_slot *probe(const struct intern *table, struct span key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct intern_slot *slot = &table->slots[at & (table->slot_count - 1)];
        if (!slot->id_plus_one ||
            (slot->hash == hash && span_equal(intern_get(table, slot->id_plus_one - 1), key)))
            return slot;
    }
}

static void double_slots(struct intern *table)
{
    size_t count = size_max(table->slot_count * 2, 32);
    if (count > UINT32_MAX)
        memory_exhausted();
    struct intern_slot *slots = memory_zeroed(count, sizeof *slots);
    for (size_t i = 0; i < table->slot_count; i++) {
        if (!table->slots[i].id_plus_one)
            continue;
        size_t at = table->slots[i].hash & (count - 1);
        while (slots[at].id_plus_one)
            at = (at + 1) & (count - 1);
        slots[at] = table->slots[i];
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
}

uint32_t intern_add(struct intern *table, struct span key)
{
    if (intern_count(table) * 2 >= table->slot_count)
        double_slots(table);
    uint32_t hash = (uint32_t)hash_bytes(key);
    struct intern_slot *slot = probe(table, key, hash);
    if (!slot->id_plus_one) {
        buffer_append(&table->bytes, key);
        LIST_PUSH(table->ends, table->bytes.size);
        *slot = (struct intern_slot){hash, (uint32_t)intern_count(table)};
    }
    return slot->id_plus_one - 1;
}

uint32_t intern_find(const struct intern *table, struct span key)
{
    if (!table->slots)
        return INTERN_ABSENT;
    return probe(table, key, (uint32_t)hash_bytes(key))->id_plus_one - 1;
}

size_t intern_footprint(const struct intern *table)
{
    return table->bytes.size + intern_count(table) * sizeof(size_t) +
           table->slot_count * sizeof *table->slots;
}

void intern_free(struct intern *table)
{
    buffer_free(&table->bytes);
    free(table->ends.items);
    free(table->slots);
    *table = (struct intern){0};
}
