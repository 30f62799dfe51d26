/* The states of a scan, and what holds between them.
 *
 * An input is listed, then opened, then read, and is retired when its last slot is sequenced. Until
 * its last slot exists, it is in exactly one of three states:
 *   available  in the list of that name, oldest first. Its ranges are claimed while it stays there.
 *   claimed    one worker opens it or reads its next chunk, and then returns or parks it.
 *   parked     reading it may block. It becomes available again only when all before it is written,
 *              so a wait for a writer never holds back output.
 *
 * A small file that no later stage needs gets no slot. Its worker takes it out of the order, so
 * that no other core touches its memory again.
 *
 * A slot joins its input's list when its place in the order is known, which for a range is before
 * it is read. It is then digested, in any order: by the worker that read it or, if a device decoded
 * it, by whoever takes it from the scanned list. Sequencing takes digested slots from the front of
 * the oldest input and moves them to the outgoing list, where they are formatted in any order, and
 * written and freed from the front.
 *
 * Invariants:
 * - At most one worker lists, one sequences and one writes.
 * - WEIGHT is the sum of OUTGOING_WEIGHT and of every input's weight.
 * - The oldest input has a budget of its own. Whatever later inputs hold, it can be read once its
 *   own slots have drained, so the scan cannot deadlock on memory.
 * - A worker whose batches hold chunks never sleeps here, since no one else can digest those.
 * - A worker that takes a task while more work is ready wakes one other. So no worker sleeps beside
 *   work, and one event does not wake them all.
 * - After STOPPING nothing is listed, read or sequenced. ENDED follows once the rest is written. */
#include "scan/schedule.h"

#include <stdlib.h>

#include "base/threads.h"

enum {
    BUDGET_A_WORKER = 4 << 20,
    LISTED_AHEAD = 64,
    LISTED_AT_ONCE = 64,
    FEW_FILES = 8,
    FEW_WORKERS = 4,
    FORMAT_WEIGHT = 64 << 10, /* small pieces are formatted together, up to this weight */
    DELIVERED_MARKS = 1024,   /* likewise for slots with few marked lines */
    PASSED_A_WORKER = 2 << 20,
    WRITE_WEIGHT = 1 << 20,
};

void schedule_open(struct schedule *schedule)
{
    *schedule = (struct schedule){0};
    mutex_init_spinning(&schedule->lock);
    pthread_cond_init(&schedule->changed, NULL);
    pthread_cond_init(&schedule->helped, NULL);
}

struct slot *slot_create(struct input *input, size_t range)
{
    struct slot *slot = memory_allocate(1, sizeof *slot);
    *slot = (struct slot){.input = input, .range = range};
    return slot;
}

void slot_destroy(struct slot *slot, const struct scan_consumer *consumer)
{
    if (slot->piece.digest)
        consumer->release(consumer->context, slot->piece.digest);
    chunk_release(&slot->piece.chunk);
    free(slot);
}

static void destroy_slots(struct slot *slot, const struct scan_consumer *consumer)
{
    for (struct slot *next = NULL; slot; slot = next) {
        next = slot->next;
        slot_destroy(slot, consumer);
    }
}

void inputs_destroy(struct input *first)
{
    for (struct input *input = first, *next = NULL; input; input = next) {
        next = input->next;
        if (input->reader)
            reader_close(input->reader);
        free(input);
    }
}

void schedule_close(struct schedule *schedule, const struct scan_consumer *consumer)
{
    destroy_slots(schedule->outgoing, consumer);
    for (struct input *input = schedule->oldest; input; input = input->next) {
        destroy_slots(input->first_slot, consumer);
        if (!input->opened) {
            free(input->entry.name);
            free(input->entry.memory);
            free(input->entry.failure);
        }
    }
    inputs_destroy(schedule->oldest);
    inputs_destroy(schedule->spare);
    pthread_cond_destroy(&schedule->helped);
    pthread_cond_destroy(&schedule->changed);
    pthread_mutex_destroy(&schedule->lock);
}

void schedule_raise_budget(struct schedule *schedule, size_t bytes)
{
    pthread_mutex_lock(&schedule->lock);
    schedule->memory_budget += bytes;
    pthread_mutex_unlock(&schedule->lock);
}

void schedule_expect_small_files(struct schedule *schedule)
{
    pthread_mutex_lock(&schedule->lock);
    schedule->has_small_files = true;
    pthread_mutex_unlock(&schedule->lock);
}

void schedule_join(struct schedule *schedule)
{
    pthread_mutex_lock(&schedule->lock);
    schedule->memory_budget += BUDGET_A_WORKER;
    schedule->worker_count++;
    pthread_mutex_unlock(&schedule->lock);
}

static void unlock_and_wake(struct schedule *schedule, bool has_work)
{
    has_work &= schedule->idle_count > 0;
    pthread_mutex_unlock(&schedule->lock);
    if (has_work)
        pthread_cond_signal(&schedule->changed);
}

static void make_available(struct schedule *schedule, struct input *input)
{
    struct input **link = &schedule->available;
    if (*link && schedule->last_available->number < input->number)
        link = &schedule->last_available->next_available;
    while (*link && (*link)->number < input->number)
        link = &(*link)->next_available;
    input->next_available = *link;
    *link = input;
    if (!input->next_available)
        schedule->last_available = input;
    schedule->unopened_count += !input->opened;
}

static struct input *claim_available(struct schedule *schedule)
{
    struct input *input = schedule->available;
    schedule->available = input->next_available;
    schedule->unopened_count -= !input->opened;
    return input;
}

/* Brings the counts up to date with what SLOT holds now. */
static void weigh(struct schedule *schedule, struct slot *slot, size_t weight)
{
    size_t *share = slot->input ? &slot->input->weight : &schedule->outgoing_weight;
    *share += weight - slot->counted_weight;
    schedule->weight += weight - slot->counted_weight;
    slot->counted_weight = weight;
}

static size_t weight_of(const struct slot *slot)
{
    return sizeof *slot + sizeof(struct input) + slot->piece.weight;
}

static void append_slot(struct schedule *schedule, struct slot *slot)
{
    struct input *input = slot->input;
    *(input->first_slot ? &input->last_slot->next : &input->first_slot) = slot;
    input->last_slot = slot;
    input->ended = slot->piece.chunk.ends_input;
    weigh(schedule, slot, weight_of(slot));
}

void schedule_listed(struct schedule *schedule, struct input *inputs, bool listed_all)
{
    pthread_mutex_lock(&schedule->lock);
    *(schedule->oldest ? &schedule->newest->next : &schedule->oldest) = inputs;
    for (struct input *input = inputs; input; input = input->next) {
        input->previous = schedule->newest;
        schedule->newest = input;
        input->number = schedule->input_count++;
        input->weight = input->entry.memory_size;
        schedule->weight += input->weight;
        /* Reading a descriptor uses it up, which an earlier stop must prevent. */
        input->parked = input->entry.kind == ENTRY_DESCRIPTOR;
        if (!input->parked)
            make_available(schedule, input);
    }
    schedule->listed_all = listed_all;
    schedule->listing = false;
    pthread_mutex_unlock(&schedule->lock);
}

void schedule_return(struct schedule *schedule, struct input *input, struct slot *slot)
{
    pthread_mutex_lock(&schedule->lock);
    input->may_wait = false;
    if (slot)
        append_slot(schedule, slot);
    if (!input->ended)
        make_available(schedule, input);
    unlock_and_wake(schedule, !input->ended);
}

static void append_scanned(struct schedule *schedule, struct slot *slot)
{
    append_slot(schedule, slot);
    *(schedule->scanned ? &schedule->last_scanned->next_scanned : &schedule->scanned) = slot;
    schedule->last_scanned = slot;
    schedule->passed_size += slot->batch ? 0 : slot->piece.chunk.text.size;
}

void schedule_return_scanned(struct schedule *schedule, struct input *input, struct slot *slots)
{
    pthread_mutex_lock(&schedule->lock);
    input->may_wait = false;
    for (struct slot *slot = slots; slot; slot = slot->next)
        append_scanned(schedule, slot);
    make_available(schedule, input);
    unlock_and_wake(schedule, true);
}

/* The oldest input has room of its own, or later ones could fill the budget and never drain. */
static bool has_room(const struct schedule *schedule, const struct input *input)
{
    if (input != schedule->oldest)
        return !schedule->holds_back && schedule->weight < 2 * schedule->memory_budget;
    return input->weight - input->entry.memory_size + schedule->outgoing_weight <
           schedule->memory_budget;
}

bool schedule_pass_on(struct schedule *schedule, struct slot *slot, struct buffer *text)
{
    pthread_mutex_lock(&schedule->lock);
    size_t takers = schedule->idle_count + schedule->helping_count;
    bool passes = !schedule->stopping && schedule->passed_size < PASSED_A_WORKER * takers &&
                  has_room(schedule, slot->input);
    if (passes) {
        slot->input->may_wait = false;
        slot->piece.chunk.bytes = *text;
        *text = (struct buffer){0};
        append_scanned(schedule, slot);
    }
    unlock_and_wake(schedule, passes);
    return passes;
}

void schedule_park(struct schedule *schedule, struct input *input)
{
    pthread_mutex_lock(&schedule->lock);
    input->parked = true;
    pthread_mutex_unlock(&schedule->lock);
}

void schedule_stop(struct schedule *schedule, bool discard)
{
    pthread_mutex_lock(&schedule->lock);
    schedule->stopping = true;
    schedule->ended |= discard;
    pthread_cond_broadcast(&schedule->changed);
    pthread_mutex_unlock(&schedule->lock);
}

bool schedule_is_busy(struct schedule *schedule)
{
    return schedule->idle_count == 0;
}

/* Among small files, a worker lists the next group only as it needs one, and so finds it in its own
 * cache. Many workers would wait for each other that way. */
static bool lists_on_demand(const struct schedule *schedule)
{
    return schedule->has_small_files && schedule->worker_count <= FEW_WORKERS &&
           !schedule->listed_all;
}

bool schedule_count_inputs(struct schedule *schedule, uint64_t *unopened, uint64_t *listed)
{
    pthread_mutex_lock(&schedule->lock);
    *unopened = schedule->unopened_count;
    *listed = schedule->input_count;
    bool has_more = schedule->unopened_count > 0 || lists_on_demand(schedule);
    pthread_mutex_unlock(&schedule->lock);
    return has_more;
}

static void unlink_input(struct schedule *schedule, const struct input *input)
{
    *(input->previous ? &input->previous->next : &schedule->oldest) = input->next;
    *(input->next ? &input->next->previous : &schedule->newest) = input->previous;
    schedule->weight -= input->weight;
}

static void take_finished(struct schedule *schedule, struct finished_slots *finished)
{
    for (size_t i = 0; i < finished->omitted.count; i++) {
        struct input *input = finished->omitted.items[i];
        unlink_input(schedule, input);
        input->next = schedule->spare;
        schedule->spare = input;
    }
    for (size_t i = 0; i < finished->whole.count; i++)
        append_slot(schedule, finished->whole.items[i]);
    for (size_t i = 0; i < finished->digested.count; i++) {
        struct slot *slot = finished->digested.items[i];
        slot->digested = true;
        weigh(schedule, slot, weight_of(slot));
    }
    finished->omitted.count = finished->whole.count = finished->digested.count = 0;
}

static void end_sequence(struct schedule *schedule, const struct task *task)
{
    *(schedule->outgoing ? &schedule->last_outgoing->next : &schedule->outgoing) = task->slots;
    for (struct slot *slot = task->slots; slot; slot = slot->next) {
        schedule->last_outgoing = slot;
        slot->formatted = !slot->piece.digest || slot->dropped;
        if (!schedule->unformatted && !slot->formatted)
            schedule->unformatted = slot;
    }
    schedule->sequencing = false;
}

static void end_task(struct schedule *schedule, const struct task *task)
{
    if (task->kind == TASK_SEQUENCE) {
        end_sequence(schedule, task);
    } else if (task->kind == TASK_FORMAT) {
        struct slot *slot = task->slots;
        for (size_t i = 0; i < task->count; i++, slot = slot->next) {
            slot->formatted = true;
            weigh(schedule, slot, weight_of(slot));
        }
    } else if (task->kind == TASK_WRITE) {
        schedule->weight -= task->weight;
        schedule->outgoing_weight -= task->weight;
        schedule->writing = false;
    } else if (task->kind == TASK_HELP) {
        schedule_end_help(schedule, task);
    }
}

static bool plan_write(struct schedule *schedule, struct task *task)
{
    if (schedule->writing || !schedule->outgoing || !schedule->outgoing->formatted)
        return false;
    *task = (struct task){.kind = TASK_WRITE, .slots = schedule->outgoing};
    struct slot *last = NULL;
    while (schedule->outgoing && schedule->outgoing->formatted && task->weight < WRITE_WEIGHT) {
        last = schedule->outgoing;
        schedule->outgoing = last->next;
        task->weight += last->counted_weight;
    }
    last->next = NULL;
    schedule->writing = true;
    return true;
}

/* Formatting can multiply a piece's weight, so past the budget only the next to go out is. */
static bool plan_format(struct schedule *schedule, struct task *task)
{
    struct slot *slot = schedule->unformatted;
    bool urgent = slot == schedule->outgoing && !schedule->writing;
    if (!slot || (!urgent && schedule->outgoing_weight > 2 * schedule->memory_budget))
        return false;
    *task = (struct task){.kind = TASK_FORMAT, .slots = slot};
    for (; slot && !slot->formatted && task->weight < FORMAT_WEIGHT; slot = slot->next) {
        task->weight += slot->counted_weight;
        task->count++;
    }
    while (slot && slot->formatted)
        slot = slot->next;
    schedule->unformatted = slot;
    return true;
}

static void retire_oldest(struct schedule *schedule, struct task *task)
{
    struct input *input = schedule->oldest;
    unlink_input(schedule, input);
    input->next = task->retired;
    task->retired = input;
}

static bool plan_sequence(struct schedule *schedule, struct task *task)
{
    struct input *input = schedule->oldest;
    if (schedule->sequencing || !input || !input->first_slot || !input->first_slot->digested)
        return false;
    *task = (struct task){.kind = TASK_SEQUENCE};
    struct slot **link = &task->slots;
    while ((input = schedule->oldest) && input->first_slot && input->first_slot->digested) {
        struct slot *slot = input->first_slot;
        input->first_slot = slot->next;
        input->weight -= slot->counted_weight;
        schedule->outgoing_weight += slot->counted_weight;
        slot->input = NULL;
        *link = slot;
        link = &slot->next;
        if (input->ended && !input->first_slot)
            retire_oldest(schedule, task);
    }
    *link = NULL;
    schedule->sequencing = true;
    return true;
}

static bool plan_deliver(struct schedule *schedule, struct task *task)
{
    if (!schedule->scanned)
        return false;
    *task = (struct task){.kind = TASK_DELIVER, .slots = schedule->scanned};
    for (size_t marks = 0; schedule->scanned && marks < DELIVERED_MARKS; task->count++) {
        marks += schedule->scanned->batch ? schedule->scanned->mark_count : DELIVERED_MARKS;
        schedule->passed_size -=
            schedule->scanned->batch ? 0 : schedule->scanned->piece.chunk.text.size;
        schedule->scanned = schedule->scanned->next_scanned;
    }
    return true;
}

static bool all_written(const struct schedule *schedule)
{
    return !schedule->sequencing && !schedule->outgoing && !schedule->writing;
}

static void plan_open(struct schedule *schedule, struct task *task)
{
    size_t sharers = lists_on_demand(schedule) ? 1 : size_max(schedule->worker_count, 1);
    size_t share = schedule->unopened_count / sharers;
    size_t most = size_min(size_max(share, 1), GROUP_MOST);
    *task = (struct task){.kind = TASK_OPEN};
    while (task->count < most && schedule->available && !schedule->available->opened)
        task->inputs[task->count++] = claim_available(schedule);
}

static bool plan_read(struct schedule *schedule, struct task *task)
{
    struct input *input = schedule->oldest;
    if (input && input->parked && !input->first_slot && all_written(schedule)) {
        input->parked = false;
        input->may_wait = true;
        make_available(schedule, input);
    }
    input = schedule->available;
    if (!input || !has_room(schedule, input))
        return false;
    if (!input->opened) {
        plan_open(schedule, task);
    } else if (input->next_range < input->range_count &&
               !reader_range_source(input->reader)->abandoned) {
        *task = (struct task){.kind = TASK_RANGE, .slots = slot_create(input, input->next_range++)};
        append_slot(schedule, task->slots);
    } else {
        input->next_range = input->range_count;
        *task = (struct task){.kind = TASK_NEXT, .inputs = {claim_available(schedule)}};
    }
    return true;
}

static bool can_list(const struct schedule *schedule)
{
    size_t ahead =
        lists_on_demand(schedule) ? 1 : LISTED_AHEAD + (size_t)GROUP_MOST * schedule->worker_count;
    return !schedule->listing && !schedule->listed_all && schedule->unopened_count < ahead &&
           !(schedule->oldest && schedule->weight >= schedule->memory_budget);
}

static bool plan_list(struct schedule *schedule, struct task *task)
{
    if (!can_list(schedule))
        return false;
    size_t count = lists_on_demand(schedule) ? (size_t)GROUP_MOST * (1 + schedule->idle_count)
                                             : LISTED_AT_ONCE;
    *task = (struct task){.kind = TASK_LIST, .count = count, .retired = schedule->spare};
    schedule->spare = NULL;
    schedule->listing = true;
    return true;
}

/* Later stages come first, since they free memory and may find that the scan can stop. */
static bool plan(struct schedule *schedule, struct task *task)
{
    bool exhausted = schedule->stopping || (schedule->listed_all && !schedule->oldest);
    if (schedule->ended || (exhausted && all_written(schedule))) {
        schedule->ended = true;
        pthread_cond_broadcast(&schedule->changed);
        *task = (struct task){.kind = TASK_END};
        return true;
    }
    if (plan_write(schedule, task) || (!exhausted && plan_sequence(schedule, task)) ||
        plan_format(schedule, task))
        return true;
    return !exhausted && (plan_deliver(schedule, task) || plan_list(schedule, task) ||
                          schedule_plan_help(schedule, true, task) || plan_read(schedule, task) ||
                          schedule_plan_help(schedule, false, task));
}

/* A few small files, or -q's first chunk, are done before a thread has started. */
static bool is_worth_a_thread(const struct schedule *schedule, const struct task *task)
{
    return task->kind == TASK_HELP || task->kind == TASK_DELIVER ||
           (task->kind == TASK_RANGE && task->slots->range > 0) ||
           (task->kind == TASK_OPEN && schedule->input_count > FEW_FILES);
}

void schedule_next(struct schedule *schedule, struct finished_slots *finished, bool may_sleep,
                   struct task *task)
{
    pthread_mutex_lock(&schedule->lock);
    take_finished(schedule, finished);
    end_task(schedule, task);
    *task = (struct task){.kind = TASK_NONE};
    while (!plan(schedule, task) && may_sleep) {
        schedule->idle_count++;
        pthread_cond_wait(&schedule->changed, &schedule->lock);
        schedule->idle_count--;
    }
    /* A worker that wakes and finds work wakes the next in turn. */
    bool readable = schedule->available && has_room(schedule, schedule->available);
    bool has_work =
        task->kind != TASK_NONE &&
        (readable || schedule->unformatted || schedule->scanned ||
         (lists_on_demand(schedule) && can_list(schedule)) || schedule_find_help(schedule, false));
    task->wants_worker = has_work && schedule->idle_count == 0 && is_worth_a_thread(schedule, task);
    unlock_and_wake(schedule, has_work);
}
