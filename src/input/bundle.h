/* The members of a tar or zip archive, in order, through libarchive.
 *
 * The library is loaded only here, since it and all that it links would slow every start. It cannot
 * pause, so these streams block where others would wait. */
#pragma once

#include "input/stream.h"

struct bundle;

/* Reads STREAM, which stays the caller's. A failure shows in bundle_finish. */
struct bundle *bundle_open(struct stream *stream);
void bundle_close(struct bundle *bundle);

/* Opens the next regular file, or returns NULL. Close the last one first. NAME lasts as long. */
struct stream *bundle_next(struct bundle *bundle, const char **name);

/* After the last member: reads the stream to its end, where a checksum may be, and returns what
 * went wrong outside the members' own data, with the cause in ERROR. */
enum chunk_problem bundle_finish(struct bundle *bundle, struct error *error);
