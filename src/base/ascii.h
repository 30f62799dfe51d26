/* ASCII's classes and case, whatever the locale. Any int may be asked about. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline bool ascii_is_digit(int byte)
{
    return (unsigned)byte - '0' < 10;
}

static inline bool ascii_is_letter(int byte)
{
    return ((unsigned)byte | 0x20) - 'a' < 26;
}

static inline bool ascii_is_alphanumeric(int byte)
{
    return ascii_is_digit(byte) || ascii_is_letter(byte);
}

static inline bool ascii_is_hexadecimal(int byte)
{
    /* A sum has no branch, which on the digits of a hash would go either way. */
    return ascii_is_digit(byte) + (((unsigned)byte | 0x20) - 'a' < 6);
}

/* Returns -1 for a byte that is no digit. */
static inline int ascii_hexadecimal_value(int byte)
{
    return ascii_is_hexadecimal(byte) ? (byte & 0xF) + (byte >> 6) * 9 : -1;
}

static inline uint8_t ascii_lower(uint8_t byte)
{
    return (uint8_t)(byte | ascii_is_letter(byte) << 5);
}

static inline bool ascii_is_one_of(int64_t byte, const char *choices)
{
    for (; *choices; choices++)
        if (byte == (uint8_t)*choices)
            return true;
    return false;
}
