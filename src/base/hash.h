/* A fast hash for tables in memory. */
#pragma once

#include "base/span.h"

uint64_t hash_bytes(struct span bytes);
