/* The inside of struct gpu: a device with one query's kernels and tables. */
#pragma once

#include "gpu/gpu.h"
#include "gpu/mirror.h"
#include "gpu/pipeline.h"

enum kernel {
    KERNEL_DFA_SCAN,
    KERNEL_UTF8_VALIDATE,
    KERNEL_GLOB,
    KERNEL_DFA_SPANS,
    KERNEL_INTERN,
    KERNEL_REPORT,
    KERNEL_COUNT,
};

enum table { TABLE_OF_LINES, TABLE_OF_GLOBS, TABLE_OF_SPANS, TABLE_COUNT };

struct gpu {
    struct device device;
    const struct query_plan *plan;
    enum gpu_task task;
    struct pipeline_layout layout;
    bool needed[KERNEL_COUNT];        /* by the query and the task */
    VkPipeline kernels[KERNEL_COUNT]; /* each is built when it is first needed */

    pthread_mutex_t mirrors_lock;
    struct mirror mirrors[TABLE_COUNT];

    atomic_uint batch_count;

    pthread_mutex_t failure_lock;
    atomic_bool failed;
    struct error failure; /* the first one */
    /* A batch may still be running. Destroying what it uses could hang, so nothing is. */
    atomic_bool abandoned;
};

/* Returns false, with ERROR set, if any call has failed. */
bool gpu_is_sound(struct gpu *gpu, struct error *error);

/* Makes the failure in ERROR sticky, and returns false. */
bool gpu_fail(struct gpu *gpu, struct error *error);

bool gpu_update_tables(struct gpu *gpu, struct error *error);
