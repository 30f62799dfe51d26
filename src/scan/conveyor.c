#include "scan/conveyor.h"

#include <stdlib.h>

#include "base/clock.h"
#include "cpu/simd.h"
#include "scan/digest.h"
#include "scan/harvest.h"
#include "scan/offload.h"

enum {
    LOAD_COUNT = 2,
    CHUNKS_A_BATCH = 16,
    SLACK = 8 << 10, /* for the padding, and for chunks that run over to end a line */
    /* A device that costs a worker more than scanning would is tried again after this much. */
    REST_SIZE = 256 << 20,
    BATCHES_TO_JUDGE = 6,
};

struct cargo {
    struct slot *slot;
    size_t copy_offset; /* of the chunk's window in the load's copies, unless it is a range */
};

struct load {
    struct gpu_batch *batch; /* NULL until it is first needed */
    LIST_OF(struct cargo) cargo;
    /* A failed device leaves a batch undefined, and only a range can be read again. */
    struct buffer copies;
};

/* The loads are a ring: RUNNING_COUNT of them from OLDEST are on the device, and the next fills. */
struct conveyor {
    struct load loads[LOAD_COUNT];
    size_t oldest, running_count;
    size_t capacity;
    struct path_cost cost;
    size_t harvest_count;
    uint64_t rest_until; /* in the worker's CPU bytes */
    bool lacks_memory;
    struct buffer reread;
    id_list ids;
};

static bool must_use_device(const struct worker *worker)
{
    return worker->engine->options.backend == BACKEND_GPU;
}

static struct load *filling_load(struct conveyor *conveyor)
{
    return &conveyor->loads[(conveyor->oldest + conveyor->running_count) % LOAD_COUNT];
}

static void rescan(struct worker *worker, struct load *load)
{
    for (size_t i = 0; i < load->cargo.count; i++) {
        struct slot *slot = load->cargo.items[i].slot;
        struct chunk *chunk = &slot->piece.chunk;
        if (slot->range == NOT_A_RANGE) {
            chunk->text.data = load->copies.data + load->cargo.items[i].copy_offset + chunk->before;
        } else {
            chunk_release(chunk);
            reader_read_range(slot->job->reader, slot->range, &worker->conveyor->reread, chunk);
        }
        digest_on_cpu(worker, slot);
    }
    load->cargo.count = 0;
}

static void give_up(struct worker *worker, const struct error *error)
{
    offload_fail(worker->engine, error);
    for (size_t i = 0; i < LOAD_COUNT; i++)
        rescan(worker, &worker->conveyor->loads[i]);
    worker->conveyor->running_count = 0;
}

static void submit(struct worker *worker)
{
    struct conveyor *conveyor = worker->conveyor;
    struct error error;
    if (gpu_batch_submit(filling_load(conveyor)->batch, &error))
        conveyor->running_count++;
    else
        give_up(worker, &error);
}

static void judge_cost(struct worker *worker)
{
    struct conveyor *conveyor = worker->conveyor;
    const struct path_cost *cpu = &worker->cpu_cost;
    if (must_use_device(worker) || worker->engine->options.gpu_first ||
        ++conveyor->harvest_count < BATCHES_TO_JUDGE ||
        conveyor->cost.seconds * cpu->bytes <= cpu->seconds * conveyor->cost.bytes)
        return;
    conveyor->rest_until = worker->cpu_bytes + REST_SIZE;
    conveyor->harvest_count = 0;
    conveyor->cost = (struct path_cost){0};
}

/* Digests the oldest batch, if it is finished. */
static void collect(struct worker *worker, bool wait)
{
    struct conveyor *conveyor = worker->conveyor;
    struct load *load = &conveyor->loads[conveyor->oldest];
    struct error error;
    enum gpu_progress progress = gpu_batch_poll(load->batch, wait, &error);
    if (progress == GPU_FAILED)
        give_up(worker, &error);
    if (progress != GPU_DONE)
        return;
    double started = clock_seconds();
    for (size_t i = 0; i < load->cargo.count; i++)
        harvest_segment(worker, load->batch, i, load->cargo.items[i].slot, &conveyor->ids);
    harvest_tally(worker, load->batch);
    gpu_batch_reset(load->batch);
    load->cargo.count = load->copies.size = 0;
    conveyor->oldest = (conveyor->oldest + 1) % LOAD_COUNT;
    conveyor->running_count--;
    path_cost_add(&conveyor->cost, clock_seconds() - started, 0);
    judge_cost(worker);
}

static bool holds_unsent(struct conveyor *conveyor)
{
    return conveyor->running_count < LOAD_COUNT && filling_load(conveyor)->cargo.count > 0;
}

bool conveyor_holds_chunks(const struct worker *worker)
{
    return worker->conveyor && (worker->conveyor->running_count || holds_unsent(worker->conveyor));
}

void conveyor_drain(struct worker *worker)
{
    if (holds_unsent(worker->conveyor))
        submit(worker);
    if (worker->conveyor->running_count)
        collect(worker, true);
}

static void open_conveyor(struct worker *worker)
{
    const struct reader_options *input = &worker->engine->options.input;
    struct conveyor *conveyor = worker->conveyor = memory_zeroed(1, sizeof *conveyor);
    conveyor->capacity =
        size_min(CHUNKS_A_BATCH * (input->chunk_size + 2 * input->window) + SLACK, GPU_BATCH_LIMIT);
    schedule_allow(&worker->engine->schedule, LOAD_COUNT * conveyor->capacity);
}

static bool create_batch(struct worker *worker, struct gpu *gpu, struct load *load)
{
    struct conveyor *conveyor = worker->conveyor;
    struct error error;
    /* Drivers allocate for one thread at a time, and the others have better things to do. */
    if (!must_use_device(worker) && atomic_exchange(&worker->engine->creating_batch, true))
        return false;
    load->batch = gpu_batch_create(gpu, conveyor->capacity, &error);
    worker->engine->creating_batch = false;
    if (!load->batch && must_use_device(worker))
        give_up(worker, &error);
    conveyor->lacks_memory = !load->batch;
    return load->batch != NULL;
}

/* Returns room for SIZE bytes in the batch that is filling, or NULL if the CPU should work. */
static uint8_t *find_room(struct worker *worker, size_t size)
{
    struct gpu *gpu = offload_device(worker->engine);
    if (gpu && !worker->conveyor)
        open_conveyor(worker);
    struct conveyor *conveyor = worker->conveyor;
    while (conveyor) {
        bool resting = !offload_device(worker->engine) ||
                       worker->cpu_bytes < conveyor->rest_until || conveyor->lacks_memory;
        if (resting && holds_unsent(conveyor))
            submit(worker);
        if (conveyor->running_count == LOAD_COUNT || (resting && conveyor->running_count))
            collect(worker, must_use_device(worker));
        struct load *load = filling_load(conveyor);
        if (resting || !offload_device(worker->engine) || conveyor->running_count == LOAD_COUNT ||
            (!load->batch && !create_batch(worker, gpu, load)))
            return NULL;
        size_t room_size = 0;
        uint8_t *room = gpu_batch_room(load->batch, &room_size);
        if (room_size >= size)
            return room;
        if (load->cargo.count == 0)
            return NULL;
        submit(worker);
    }
    return NULL;
}

static bool suits_device(struct worker *worker, const struct chunk *chunk)
{
    return chunk->text.size > 0 && !chunk->cut &&
           (offload_task(worker->engine) < GPU_MATCHES || chunk->binary_from == OFFSET_NONE);
}

/* Copies a chunk into a batch, with its windows and padding. Reading straight into the batch would
 * be slower, since the kernel's copy first fetches each line of memory that it overwrites. */
static bool move_to_batch(struct worker *worker, struct chunk *chunk, struct cargo *cargo)
{
    struct span whole = span_make(chunk->text.data - chunk->before,
                                  chunk->before + chunk->text.size + chunk->after);
    uint8_t *room = find_room(worker, whole.size + CHUNK_PADDING);
    if (!room)
        return false;
    double started = clock_seconds();
    simd_at(simd_best_level())->send(room, whole);
    path_cost_add(&worker->conveyor->cost, clock_seconds() - started, 0);
    chunk->text.data = room + chunk->before;
    if (cargo->slot->range == NOT_A_RANGE) {
        struct buffer *copies = &filling_load(worker->conveyor)->copies;
        cargo->copy_offset = copies->size;
        buffer_append(copies, whole);
        buffer_reserve(copies, CHUNK_PADDING);
    }
    return true;
}

bool conveyor_take(struct worker *worker, struct slot *slot, double started)
{
    struct chunk *chunk = &slot->piece.chunk;
    struct cargo cargo = {slot, 0};
    struct span text = chunk->text;
    double read_seconds = clock_seconds() - started;
    if (!worker->may_feed || (!worker->conveyor && !offload_device(worker->engine)) ||
        !suits_device(worker, chunk) || !move_to_batch(worker, chunk, &cargo))
        return false;
    struct conveyor *conveyor = worker->conveyor;
    path_cost_add(&conveyor->cost, read_seconds, text.size);
    if (offload_wants_warm_up(worker->engine, text.size))
        searcher_warm(worker->visible.searcher, text);
    struct load *load = filling_load(conveyor);
    gpu_batch_add(load->batch, chunk->text, chunk->after);
    LIST_PUSH(load->cargo, cargo);
    return true;
}

void conveyor_close(struct worker *worker)
{
    struct conveyor *conveyor = worker->conveyor;
    if (!conveyor)
        return;
    for (size_t i = 0; i < LOAD_COUNT; i++) {
        free(conveyor->loads[i].cargo.items);
        buffer_free(&conveyor->loads[i].copies);
    }
    buffer_free(&conveyor->reread);
    free(conveyor->ids.items);
    free(conveyor);
}
