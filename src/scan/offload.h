/* Decides whether a scan is worth a device, and starts one beside the running scan.
 *
 * The calls on an engine are thread-safe, and do nothing under BACKEND_CPU. */
#pragma once

#include "gpu/gpu.h"
#include "scan/engine.h"

/* Under BACKEND_GPU this waits for the device, and fails if there is none. */
bool offload_open(struct engine *engine, struct error *error);

/* Describes the choice in STATS. Never waits for a device that is still starting. */
void offload_close(struct engine *engine, struct scan_stats *stats);

/* Tells that a worker has spent SECONDS more on work that a device could do. */
void offload_observe(struct engine *engine, double seconds);

/* The device, or NULL if it is not ready or has failed. */
struct gpu *offload_device(struct engine *engine);

/* Whether a device would do the tally that the CPU does in the format stage. */
bool offload_could_count(const struct engine *engine);

enum gpu_task offload_task(const struct engine *engine);

/* Whether the CPU should read the next SIZE bytes first, to build the rows that they need. */
bool offload_wants_warm_up(struct engine *engine, size_t size);

/* Gives the device up. Under BACKEND_GPU that ends the scan. */
void offload_fail(struct engine *engine, const struct error *error);
