/* Commands that are recorded, run on a queue and awaited, again and again.
 *
 * A job belongs to one thread at a time. */
#pragma once

#include "gpu/device.h"

struct job {
    struct device *device;
    struct queue *queue;
    VkCommandBuffer commands;
    VkFence fence;         /* tells the host that the job is over, */
    VkSemaphore semaphore; /* or else this tells the job that follows it */
    bool running;          /* until job_poll has seen its end */
};

typedef void job_recorder(const struct device *device, VkCommandBuffer commands, void *context);

enum job_ending { JOB_AWAITED, JOB_FOLLOWED };

bool job_create(struct device *device, struct queue *queue, enum job_ending ending, struct job *job,
                struct error *error);

/* The job is not running. */
void job_destroy(struct job *job);

/* Its kernels start after the job AFTER, which may be NULL. */
bool job_submit(struct job *job, job_recorder *record, void *context, const struct job *after,
                struct error *error);

/* Updates the running flag of an awaited job. With WAIT it sleeps until the job is over, and a
 * device that takes too long is a failure. */
bool job_poll(struct job *job, bool wait, struct error *error);

enum job_user { USER_KERNELS, USER_COPIES, USER_HOST };

/* Records that what EARLIER does on this queue ends, and is visible, before LATER starts. */
void job_barrier(const struct device *device, VkCommandBuffer commands, enum job_user earlier,
                 enum job_user later);
