#include "scan/isolation.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/threads.h"
#include "scan/offload.h"

enum {
    /* Divided by the number of threads, since the cost of sharing a table grows with it. */
    FILES_TO_REPAY = 512,
    FILES_BEFORE_LEAST = 16,
    SETBACKS_MOST = 6,
    CHUNKS_AS_ONE = 8, /* so that few files of a source tree are too large */
};

#ifndef O_PATH
#define O_PATH O_RDONLY
#endif

/* Only a thread that is not isolated may start a device, so each returns this often. */
#define SECONDS_MOST 0.05

static bool has_reader(const struct input *retired)
{
    while (retired && !retired->reader)
        retired = retired->next;
    return retired != NULL;
}

/* A named file may be a FIFO, which cannot be opened twice. */
static bool opens_only_small_files(const struct task *task)
{
    for (size_t i = 0; i < task->count; i++)
        if (task->inputs[i]->entry.kind != ENTRY_PATH || !task->inputs[i]->entry.walked ||
            task->inputs[i]->shuns_isolation)
            return false;
    return true;
}

bool isolation_takes(const struct isolation *isolation, const struct scan *scan,
                     const struct task *task)
{
    if (task->wants_worker && !scan->has_all_workers)
        return false;
    switch (task->kind) {
    case TASK_LIST:
    case TASK_FORMAT:
    case TASK_WRITE:
        return true;
    case TASK_SEQUENCE:
        return !has_reader(task->retired);
    case TASK_OPEN:
        return opens_only_small_files(task) &&
               !(isolation->active && clock_seconds() - isolation->started > SECONDS_MOST);
    default:
        return false;
    }
}

static size_t files_to_repay(struct scan *scan)
{
    return size_max(FILES_TO_REPAY / scan_thread_limit(scan), (size_t)2 * FILES_BEFORE_LEAST);
}

bool isolation_pays(const struct isolation *isolation, struct scan *scan, const struct task *task)
{
    return isolation->small_files >= FILES_BEFORE_LEAST &&
           isolation->small_files >= files_to_repay(scan) / 2 << isolation->setbacks &&
           scan->options.may_isolate && !scan->cannot_isolate &&
           isolation_takes(isolation, scan, task) && !offload_uses_device(scan) &&
           scan_thread_limit(scan) > 1;
}

bool isolation_run(struct isolation *isolation, struct scan *scan, void (*run)(void *),
                   void *argument)
{
    isolation->options = scan->options.input;
    isolation->options.chunk_size *= CHUNKS_AS_ONE;
    isolation->options.pool = NULL;
    isolation->started = clock_seconds();
    isolation->small_files = 0;
    isolation->folder_descriptor = -1;
    isolation->active = true;
    schedule_expect_small_files(&scan->schedule);
    bool ran = thread_run_isolated(run, argument);
    isolation->active = false;
    buffer_free(&isolation->folder); /* its descriptor goes with the table */
    if (!ran)
        scan->cannot_isolate = true;
    if (isolation->small_files >= files_to_repay(scan))
        isolation->setbacks = 0;
    else if (isolation->setbacks < SETBACKS_MOST)
        isolation->setbacks++;
    isolation->small_files = 0;
    return ran;
}

/* Spares the kernel the rest of each path. One that is too long must fail as it does elsewhere. */
static void open_folder(struct isolation *isolation, struct entry *entry)
{
    struct span path = span_of(entry->name);
    const uint8_t *slash = memrchr(path.data, '/', path.size);
    if (!slash || path.size >= PATH_MAX)
        return;
    path.size = (size_t)(slash + 1 - path.data);
    if (!span_equal(path, buffer_span(&isolation->folder))) {
        if (isolation->folder_descriptor >= 0)
            close(isolation->folder_descriptor);
        isolation->folder.size = 0;
        buffer_append(&isolation->folder, path);
        isolation->folder_descriptor =
            open(buffer_text(&isolation->folder), O_PATH | O_DIRECTORY | O_CLOEXEC);
    }
    entry->descriptor = isolation->folder_descriptor;
    entry->folder_size = entry->descriptor >= 0 ? path.size : 0;
}

/* A failure is not trusted: this table may be full where the shared one is not. */
bool isolation_read(struct isolation *isolation, struct input *input, struct buffer *spill,
                    struct chunk *chunk)
{
    struct entry entry = input->entry;
    open_folder(isolation, &entry);
    struct reader *reader = reader_open(&entry, &isolation->options);
    bool has_read = reader_stored_size(reader) <= isolation->options.chunk_size &&
                    reader_read_next(reader, spill, chunk);
    input->opened = has_read && chunk->ends_input && chunk->problem == CHUNK_SOUND;
    if (!input->opened) {
        input->shuns_isolation = true;
        input->entry.name = memory_copy_text(entry.name, strlen(entry.name));
        if (has_read)
            chunk_release(chunk);
    }
    reader_close(reader);
    return input->opened;
}
