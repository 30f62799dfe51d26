/* Sets of numbers as sorted arrays. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Sorts NUMBERS, drops the repeats, and returns how many are left. */
size_t sort_unique(uint32_t *numbers, size_t count);
