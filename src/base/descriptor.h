/* Moving bytes through a descriptor, be it slow, interrupted or non-blocking. */
#pragma once

#include "base/span.h"

/* Both return 0, or the errno of the failure. */
int descriptor_write(int descriptor, struct span bytes);

/* Writes FIRST, then SECOND, in one system call if the descriptor takes it all. */
int descriptor_write_pair(int descriptor, struct span first, struct span second);

/* A larger pipe saves context switches on both sides. A refusal only costs speed. */
void descriptor_enlarge_pipe(int descriptor);
