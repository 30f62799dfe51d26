/* Decides what each worker does next, and keeps the pieces in input order.
 *
 * One lock guards it all, and no stage runs under that lock. Every call is thread-safe. */
#pragma once

#include <pthread.h>

#include "scan/scan.h"

/* A piece's place in the order, from the moment its chunk is claimed. */
struct slot {
    struct piece piece;
    struct input *input; /* until it is sequenced */
    size_t range;        /* which of the input's ranges it is, or NOT_A_RANGE */
    struct slot *next;
    const uint8_t *own_text; /* within the chunk's bytes, while its text is in a batch */

    /* If the chunk was decoded for another worker to digest. */
    struct slot *next_scanned;
    struct decoded_batch *batch; /* NULL unless a device has scanned it */
    size_t segment, mark_count;
    bool joins_batches; /* it is the line between two, which is not worth a trip to the device */
    bool counts_batch;  /* it stands for the whole batch in a tally */

    size_t counted_weight;
    bool digested, formatted;
    bool dropped; /* it lies past a stop, or in a source that is skipped */
};

#define NOT_A_RANGE SIZE_MAX

/* One entry, from when it is listed until its last piece is sequenced. */
struct input {
    struct entry entry;
    struct reader *reader; /* NULL before it is opened, and once it is done with */
    uint64_t number;
    size_t next_range, range_count;
    bool opened;
    bool shuns_isolation; /* an isolated thread could not read it whole */
    bool ended;           /* its last slot exists */
    bool parked;          /* it may block, so it waits until all before it is written */
    bool may_wait;
    struct device_decoder *decoder;               /* while a device decodes it */
    uint64_t device_retry_at, device_retry_delay; /* in bytes of text; see device_gzip.c */
    size_t weight;
    struct slot *first_slot, *last_slot;
    struct input *previous, *next, *next_available;
};

enum { GROUP_MOST = 32 };

enum task_kind {
    TASK_LIST,     /* list COUNT more entries, or as many as there are RETIRED inputs to reuse */
    TASK_OPEN,     /* open INPUTS in turn */
    TASK_RANGE,    /* read the range of SLOTS */
    TASK_NEXT,     /* read the next chunk of the one input in INPUTS */
    TASK_DELIVER,  /* digest the first COUNT of the scanned SLOTS */
    TASK_SEQUENCE, /* the list SLOTS; free the RETIRED inputs */
    TASK_FORMAT,   /* the first COUNT of the list SLOTS */
    TASK_WRITE,    /* the list SLOTS; free them */
    TASK_HELP,     /* run one part of WORK */
    TASK_NONE,     /* nothing until some digest comes in */
    TASK_END,
};

struct task {
    enum task_kind kind;
    struct input *inputs[GROUP_MOST];
    struct slot *slots;
    struct input *retired;
    size_t count, weight;
    struct pool_work *work;
    uint64_t offer_count; /* the work's, when the task began */
    bool found_nothing;   /* set by the worker: the work had no part to begin */
    bool wants_worker;    /* work is left over, and no worker is idle */
};

struct schedule {
    pthread_mutex_t lock;
    pthread_cond_t changed; /* there may be a task for an idle worker */
    pthread_cond_t helped;  /* some offered work is no longer running */
    atomic_uint idle_count;
    unsigned worker_count;

    struct input *oldest, *newest;
    struct input *available, *last_available; /* those with work to claim, oldest first */
    struct input *spare; /* omitted ones: to free them would contend for the lister's heap */
    uint64_t input_count;
    size_t unopened_count;
    struct slot *outgoing, *last_outgoing; /* sequenced and not yet written */
    struct slot *unformatted;              /* the first of those that no one has taken */
    struct slot *scanned, *last_scanned;   /* read, and left for any worker to digest */
    size_t passed_size;                    /* of the text that those hold themselves */
    unsigned helping_count;
    struct pool_work *offered; /* in the order of their first offers */
    uint64_t offered_count;

    size_t weight, outgoing_weight, memory_budget; /* bytes held, and how many may be */
    bool listing, sequencing, writing;
    bool holds_back;
    bool has_small_files;
    bool listed_all;
    bool stopping; /* nothing more is sequenced */
    bool ended;
};

/* Frees a list of inputs that have left the order, and closes their readers. */
void inputs_destroy(struct input *first);

void schedule_open(struct schedule *schedule);

/* After every worker has left: closes the readers and discards the pieces that are left. */
void schedule_close(struct schedule *schedule, const struct scan_consumer *consumer);

/* Lets BYTES more be held at once. */
void schedule_raise_budget(struct schedule *schedule, size_t bytes);

/* Says that the entries are cheap to list, and that most are small files. */
void schedule_expect_small_files(struct schedule *schedule);

/* Counts one more worker. */
void schedule_join(struct schedule *schedule);

/* What a worker has done since it last asked for a task. */
struct finished_slots {
    LIST_OF(struct slot *) digested;
    LIST_OF(struct slot *) whole;    /* each the only slot of an input that is closed again */
    LIST_OF(struct input *) omitted; /* closed again with no slot */
};

/* Takes in FINISHED and the end of TASK, then overwrites TASK. Gives TASK_NONE only if not
 * MAY_SLEEP.
 */
void schedule_next(struct schedule *schedule, struct finished_slots *finished, bool may_sleep,
                   struct task *task);

/* Ends TASK_LIST with a chain of new INPUTS. */
void schedule_listed(struct schedule *schedule, struct input *inputs, bool listed_all);

/* Gives back a claimed input that has more to read, with the SLOT just read from it, if any. */
void schedule_return(struct schedule *schedule, struct input *input, struct slot *slot);

/* The same with a list of SLOTS that a device has decoded, which any worker may digest. */
void schedule_return_scanned(struct schedule *schedule, struct input *input, struct slot *slots);

/* Leaves SLOT, with the buffer that holds its TEXT, to a worker that has nothing better to do, so
 * that the caller can go on reading its input. Returns false, and does nothing, if there is none or
 * no room. */
bool schedule_pass_on(struct schedule *schedule, struct slot *slot, struct buffer *text);

/* Gives back an input that has nothing to read yet. */
void schedule_park(struct schedule *schedule, struct input *input);

/* Nothing more is sequenced. With DISCARD, nothing more is written either. */
void schedule_stop(struct schedule *schedule, bool discard);

/* The pool's calls; see base/pool.h. The first returns whether a worker was idle. */
bool schedule_offer(struct schedule *schedule, struct pool_work *work);
void schedule_withdraw(struct schedule *schedule, struct pool_work *work);

/* While HOLDS_BACK, only the oldest input is read, and no one helps to decode it. */
void schedule_hold_back(struct schedule *schedule, bool holds_back);

/* For schedule_next alone, which holds the lock. */
struct pool_work *schedule_find_help(const struct schedule *schedule, bool urgent);
bool schedule_plan_help(struct schedule *schedule, bool urgent, struct task *task);
void schedule_end_help(struct schedule *schedule, const struct task *task);

/* Whether no worker is idle. */
bool schedule_is_busy(struct schedule *schedule);

/* The entries that are listed but not opened, and all that are listed. Returns whether some are
 * still to be opened. */
bool schedule_count_inputs(struct schedule *schedule, uint64_t *unopened, uint64_t *listed);

struct slot *slot_create(struct input *input, size_t range);
void slot_destroy(struct slot *slot, const struct scan_consumer *consumer);
