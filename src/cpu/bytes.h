/* Passes over bytes, with the widest vectors that this processor has. Thread-safe. */
#pragma once

#include "base/span.h"

size_t bytes_count(struct span text, uint8_t byte);

/* The offset of the first ill-formed UTF-8 sequence, or TEXT's size. The twin of utf8_validate. */
size_t bytes_first_ill_formed(struct span text);
