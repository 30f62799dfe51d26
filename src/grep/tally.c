#include "grep/tally.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/intern.h"
#include "cpu/bytes.h"
#include "grep/decimal.h"
#include "grep/ranking.h"
#include "grep/text.h"

enum {
    SHARD_BITS = 8,
    SHARD_COUNT = 1 << SHARD_BITS,
    TABLE_BYTES_MOST = 1 << 20, /* a thread's table stays in its cache */
    PRINTED_AT_ONCE = 256 << 10,
    PREFETCH_DISTANCE = 16,
};

struct counts {
    struct intern strings;
    LIST_OF(uint64_t) of;
};

/* Arrivals wait until there are enough of them to repay bringing the shard into the cache. */
struct shard {
    pthread_mutex_t lock;
    struct counts counts;
    struct buffer arrivals; /* each is a struct arrival, then its bytes */
};

struct arrival {
    uint64_t count;
    size_t size;
};

struct tally {
    struct shard shards[SHARD_COUNT];
};

struct tally_table {
    struct tally *tally;
    struct counts counts;
    struct buffer outgoing[SHARD_COUNT];
};

/* Returns whether TEXT is new. */
static bool counts_add(struct counts *counts, struct span text, uint64_t count)
{
    uint32_t id = intern_add(&counts->strings, text);
    if (id < counts->of.count) {
        counts->of.items[id] += count;
        return false;
    }
    LIST_PUSH(counts->of, count);
    return true;
}

static void absorb_arrivals(struct shard *shard)
{
    struct span rest = buffer_span(&shard->arrivals);
    while (rest.size) {
        struct arrival arrival;
        memcpy(&arrival, rest.data, sizeof arrival);
        size_t end = sizeof arrival + arrival.size;
        counts_add(&shard->counts, span_slice(rest, sizeof arrival, end), arrival.count);
        rest = span_slice(rest, end, rest.size);
    }
    buffer_free(&shard->arrivals);
}

static void spill(struct tally_table *table)
{
    struct counts *counts = &table->counts;
    for (uint32_t id = 0; id < counts->of.count; id++) {
        struct span text = intern_get(&counts->strings, id);
        struct buffer *outgoing = &table->outgoing[hash_bytes(text) >> (64 - SHARD_BITS)];
        struct arrival arrival = {counts->of.items[id], text.size};
        buffer_append(outgoing, span_make(&arrival, sizeof arrival));
        buffer_append(outgoing, text);
    }
    intern_free(&counts->strings);
    counts->of.count = 0;

    for (size_t i = 0; i < SHARD_COUNT; i++) {
        struct shard *shard = &table->tally->shards[i];
        pthread_mutex_lock(&shard->lock);
        buffer_append(&shard->arrivals, buffer_span(&table->outgoing[i]));
        if (shard->arrivals.size > intern_footprint(&shard->counts.strings) / 2)
            absorb_arrivals(shard);
        pthread_mutex_unlock(&shard->lock);
        buffer_free(&table->outgoing[i]);
    }
}

struct tally *tally_create(void)
{
    struct tally *tally = memory_zeroed(1, sizeof *tally);
    for (size_t i = 0; i < SHARD_COUNT; i++)
        pthread_mutex_init(&tally->shards[i].lock, NULL);
    return tally;
}

struct tally_table *tally_table_open(struct tally *tally)
{
    struct tally_table *table = memory_zeroed(1, sizeof *table);
    table->tally = tally;
    return table;
}

void tally_table_close(struct tally_table *table)
{
    spill(table);
    free(table->counts.of.items);
    free(table);
}

void tally_add(struct tally_table *table, struct span text, uint64_t count)
{
    if (counts_add(&table->counts, text, count) &&
        intern_footprint(&table->counts.strings) > TABLE_BYTES_MOST)
        spill(table);
}

static void tally_matches(struct printer *printer, struct span line)
{
    struct match match;
    for (bool found = printer_first_match(printer, &match); found;
         found = printer_next_match(printer, &match)) {
        struct span text = span_slice(line, match.start, match.end);
        if (printer->settings->withhold_ill_formed && bytes_first_ill_formed(text) < text.size) {
            printer->digest->withheld = true;
            return;
        }
        tally_add(printer->tally, text, 1);
    }
}

static void tally_patterns(struct printer *printer)
{
    printer_name_patterns(printer);
    for (size_t i = 0; i < printer->ids.count; i++)
        tally_add(printer->tally, patterns_name(printer->patterns, printer->ids.items[i]), 1);
}

void tally_passage(struct printer *printer, struct passage passage)
{
    if (!settings_line_can_match(printer->settings, passage.selected))
        return;
    for (struct printed_line line; printer_next_line(printer, &passage, &line);) {
        if (printer->settings->show_pattern)
            tally_patterns(printer);
        else
            tally_matches(printer, line.text);
    }
}

/* Lists the strings that can be among the first LIMIT: those that are so within their shard. */
static struct ranked *gather(struct tally *tally, uint64_t limit, size_t *count)
{
    LIST_OF(struct ranked) list = {0};
    for (size_t i = 0; i < SHARD_COUNT; i++) {
        absorb_arrivals(&tally->shards[i]);
        const struct counts *counts = &tally->shards[i].counts;
        size_t start = list.count;
        for (uint32_t id = 0; id < counts->of.count; id++)
            LIST_PUSH(list,
                      (struct ranked){counts->of.items[id], intern_get(&counts->strings, id), 0});
        if (counts->of.count > limit) {
            ranking_sort(list.items + start, counts->of.count, (size_t)limit);
            list.count = start + (size_t)limit;
        }
    }
    *count = list.count;
    return list.items;
}

void tally_print(struct tally *tally, const struct settings *settings, struct output *output)
{
    size_t count = 0;
    struct ranked *items = gather(tally, settings->tally_limit, &count);
    size_t wanted = settings->tally_limit < count ? (size_t)settings->tally_limit : count;
    ranking_sort(items, count, wanted);
    struct buffer bytes = {0};
    for (size_t i = 0; i < wanted && !output->failure; i++) {
        __builtin_prefetch(items[size_min(i + PREFETCH_DISTANCE, wanted - 1)].text.data);
        decimal_append(&bytes, items[i].count);
        buffer_append_byte(&bytes, '\t');
        text_append_field(&bytes, settings, items[i].text);
        buffer_append_byte(&bytes, settings_terminator(settings));
        if (bytes.size >= PRINTED_AT_ONCE || i + 1 == wanted) {
            output_write(output, buffer_span(&bytes));
            bytes.size = 0;
        }
    }
    buffer_free(&bytes);
    free(items);
}
