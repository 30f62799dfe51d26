/* Decimal numbers at a fraction of printf's cost, since dense output has one on every line. */
#pragma once

#include "base/buffer.h"

enum { DECIMAL_LONGEST = 20 };

static inline size_t decimal_size(uint64_t number)
{
    size_t size = 1;
    for (; number >= 10000; number /= 10000)
        size += 4;
    return size + (number >= 10) + (number >= 100) + (number >= 1000);
}

static inline void decimal_append(struct buffer *output, uint64_t number)
{
    size_t size = decimal_size(number);
    uint8_t *digit = buffer_reserve(output, DECIMAL_LONGEST) + size;
    output->size += size;
    /* Two digits a step halve the chain of divisions that wait for one another. */
    for (; number >= 100; number /= 100) {
        unsigned pair = (unsigned)(number % 100);
        *--digit = (uint8_t)('0' + pair % 10);
        *--digit = (uint8_t)('0' + pair / 10);
    }
    *--digit = (uint8_t)('0' + number % 10);
    if (number >= 10)
        *--digit = (uint8_t)('0' + number / 10);
}
