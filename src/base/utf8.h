/* UTF-8, one character at a time, by Unicode's table of well-formed byte sequences. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { UTF8_LONGEST = 4, UTF8_LAST = 0x10FFFF };

static inline bool utf8_is_continuation(uint8_t byte)
{
    return (byte & 0xC0) == 0x80;
}

/* The size of a sequence that starts with LEAD, or 0 if none does. */
static inline size_t utf8_size(uint8_t lead)
{
    return lead < 0x80   ? 1
           : lead < 0xC2 ? 0
           : lead < 0xE0 ? 2
           : lead < 0xF0 ? 3
           : lead < 0xF5 ? 4
                         : 0;
}

/* Whether BYTE can stand at INDEX, from 1, in a sequence that starts with LEAD. */
static inline bool utf8_can_follow(uint8_t lead, size_t index, uint8_t byte)
{
    if (index > 1)
        return utf8_is_continuation(byte);
    int lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    int highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    return byte >= lowest && byte <= highest;
}

/* Returns the size of the character that starts BYTES, or 0 if it is ill-formed or cut short. */
static inline size_t utf8_decode(const uint8_t *bytes, size_t available, uint32_t *point)
{
    size_t size = available ? utf8_size(bytes[0]) : 0;
    if (size == 0 || size > available)
        return 0;
    uint32_t value = size == 1 ? bytes[0] : bytes[0] & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if (!utf8_can_follow(bytes[0], i, bytes[i]))
            return 0;
        value = value << 6 | (bytes[i] & 0x3FU);
    }
    *point = value;
    return size;
}

/* The same for the character that ends the AVAILABLE bytes. */
static inline size_t utf8_decode_last(const uint8_t *bytes, size_t available, uint32_t *point)
{
    for (size_t size = 1; size <= UTF8_LONGEST && size <= available; size++) {
        const uint8_t *start = bytes + available - size;
        if (!utf8_is_continuation(*start))
            return utf8_decode(start, size, point) == size ? size : 0;
    }
    return 0;
}

static inline size_t utf8_encode(uint32_t point, uint8_t bytes[static UTF8_LONGEST])
{
    size_t size = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, point >>= 6)
        bytes[i] = (uint8_t)(0x80 | (point & 0x3F));
    bytes[0] = (uint8_t)(size == 1 ? point : point | (0xF00U >> size));
    return size;
}
