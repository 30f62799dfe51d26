/* A worker's loop, and the tasks that do not read. */
#include <stdlib.h>

#include "base/clock.h"
#include "scan/batch_queue.h"
#include "scan/offload.h"
#include "scan/reading.h"

enum { LISTED_MEMORY = 1 << 20 };

static void list_entries(struct scan *scan, const struct task *task)
{
    struct input *spare = task->retired;
    struct input *inputs = NULL;
    struct input **link = &inputs;
    bool more = true;
    for (size_t count = 0, memory = 0; (spare || count < task->count) && memory < LISTED_MEMORY;
         count++) {
        struct entry entry = {0};
        more = scan->consumer->next_entry(scan->consumer->context, &entry);
        if (!more)
            break;
        *link = spare ? spare : memory_allocate(1, sizeof **link);
        spare = spare ? spare->next : NULL;
        **link = (struct input){.entry = entry};
        link = &(*link)->next;
        memory += entry.memory_size;
    }
    schedule_listed(&scan->schedule, inputs, !more);
    inputs_destroy(spare);
}

static void empty_piece(struct piece *piece, const struct scan_consumer *consumer)
{
    if (piece->digest)
        consumer->release(consumer->context, piece->digest);
    free(piece->chunk.message);
    piece->digest = NULL;
    piece->chunk.message = NULL;
    piece->chunk.text.size = 0;
    piece->chunk.problem = CHUNK_SOUND;
    piece->chunk.binary_from = OFFSET_NONE;
}

static enum scan_step sequence_slot(struct scan *scan, struct slot *slot)
{
    const struct scan_consumer *consumer = scan->consumer;
    const struct chunk *chunk = &slot->piece.chunk;
    if (chunk->source == scan->skipped) {
        empty_piece(&slot->piece, consumer);
        slot->dropped = !chunk->ends_source;
        if (slot->dropped)
            return SCAN_CONTINUE;
    }
    bool failed = chunk->problem != CHUNK_SOUND;
    enum scan_step step = consumer->sequence(consumer->context, &slot->piece);
    scan->skipped = NULL;
    if ((failed || step != SCAN_CONTINUE) && !chunk->ends_source) {
        scan->skipped = chunk->source;
        chunk->source->abandoned = true;
    }
    return step;
}

static void sequence_slots(struct scan *scan, const struct task *task)
{
    bool stopped = false;
    for (struct slot *slot = task->slots; slot; slot = slot->next) {
        slot->dropped = stopped;
        stopped = stopped || sequence_slot(scan, slot) == SCAN_STOP;
    }
    if (stopped)
        schedule_stop(&scan->schedule, false);
    inputs_destroy(task->retired);
}

static void format_slots(struct worker *worker, const struct task *task)
{
    const struct scan_consumer *consumer = worker->scan->consumer;
    struct slot *slot = task->slots;
    double started = clock_seconds();
    /* The last slot's link is the schedule's to change. */
    for (size_t i = 0; i < task->count && consumer->format; i++) {
        slot = i ? slot->next : slot;
        consumer->format(consumer->context, &worker->visible, &slot->piece);
    }
    if (offload_could_count(worker->scan)) {
        double seconds = clock_seconds() - started;
        worker->unreported.scan_seconds += seconds;
        path_cost_add(&worker->cpu_cost, seconds, 0);
    }
}

static void write_slots(struct scan *scan, const struct task *task)
{
    const struct scan_consumer *consumer = scan->consumer;
    bool open = true;
    for (struct slot *slot = task->slots, *next = NULL; slot; slot = next) {
        next = slot->next;
        open = open && (slot->dropped || consumer->write(consumer->context, &slot->piece));
        slot_destroy(slot, consumer);
    }
    if (!open)
        schedule_stop(&scan->schedule, true);
}

static void help(struct worker *worker, struct task *task)
{
    double started = clock_seconds();
    task->found_nothing = !task->work->run(task->work);
    if (task->work->suits_device && worker->scan->has_gzip)
        offload_observe(worker->scan, clock_seconds() - started, 0);
}

static void do_task(struct worker *worker, struct task *task)
{
    switch (task->kind) {
    case TASK_LIST:
        list_entries(worker->scan, task);
        break;
    case TASK_OPEN:
        reading_open(worker, task);
        break;
    case TASK_RANGE:
        reading_range(worker, task->slots);
        break;
    case TASK_NEXT:
        reading_next(worker, task->inputs[0]);
        break;
    case TASK_DELIVER:
        reading_deliver(worker, task);
        break;
    case TASK_SEQUENCE:
        sequence_slots(worker->scan, task);
        break;
    case TASK_FORMAT:
        format_slots(worker, task);
        break;
    case TASK_WRITE:
        write_slots(worker->scan, task);
        break;
    case TASK_HELP:
        help(worker, task);
        break;
    default:
        batch_queue_drain(worker);
    }
}

static void take_task(struct worker *worker)
{
    schedule_next(&worker->scan->schedule, &worker->finished, !batch_queue_holds_chunks(worker),
                  &worker->task);
}

static void run_isolated(void *argument)
{
    struct worker *worker = argument;
    for (; isolation_takes(&worker->isolation, worker->scan, &worker->task); take_task(worker))
        do_task(worker, &worker->task);
}

void worker_run(struct worker *worker)
{
    struct scan *scan = worker->scan;
    struct task *task = &worker->task;
    worker->visible.searcher = searcher_create(scan->query);
    searcher_set_limit(worker->visible.searcher, scan->options.selected_most);
    schedule_join(&scan->schedule);
    task->kind = TASK_NONE;
    for (;; do_task(worker, task)) {
        take_task(worker);
        if (isolation_pays(&worker->isolation, scan, task))
            isolation_run(&worker->isolation, scan, run_isolated, worker);
        if (task->kind == TASK_END)
            break;
        if (task->wants_worker)
            scan_add_worker(scan);
    }
}
