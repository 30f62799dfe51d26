/* What every unit test shares: main, and seeded random numbers. */
#pragma once

#include <check.h>
#include <stdint.h>

/* Defined by each test file. It runs in the C.UTF-8 locale. */
Suite *test_suite(void);

/* Returns a number below BOUND and advances SEED. */
uint32_t random_below(uint64_t *seed, uint32_t bound);
