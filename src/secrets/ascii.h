/* ASCII classes and words. Credentials are ASCII whatever the locale. */
#pragma once

#include "base/span.h"

static inline bool ascii_is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool ascii_is_lower(uint8_t byte)
{
    return byte >= 'a' && byte <= 'z';
}

static inline bool ascii_is_upper(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z';
}

static inline bool ascii_is_letter(uint8_t byte)
{
    return ascii_is_lower(byte | 0x20);
}

static inline bool ascii_is_alphanumeric(uint8_t byte)
{
    return ascii_is_letter(byte) || ascii_is_digit(byte);
}

static inline bool ascii_is_one_of(uint8_t byte, const char *members)
{
    for (; *members; members++)
        if (byte == (uint8_t)*members)
            return true;
    return false;
}

static inline uint8_t ascii_fold(uint8_t byte)
{
    return ascii_is_upper(byte) ? byte | 0x20 : byte;
}

static inline bool ascii_is_hex(uint8_t byte)
{
    return ascii_is_digit(byte) || (ascii_fold(byte) >= 'a' && ascii_fold(byte) <= 'f');
}

static inline unsigned ascii_hex_value(uint8_t digit)
{
    return ascii_is_digit(digit) ? digit - '0' : ascii_fold(digit) - 'a' + 10;
}

static inline bool ascii_is_text(uint8_t byte)
{
    return (byte >= ' ' && byte <= '~') || byte == '\t' || byte == '\r' || byte == '\n';
}

/* The byte at AT, or a newline outside TEXT on either side. */
static inline uint8_t ascii_at(struct span text, size_t at)
{
    return at < text.size ? text.data[at] : '\n';
}

/* The rest ignore case. */

static inline bool ascii_has_at(struct span text, size_t at, struct span word)
{
    if (at > text.size || word.size > text.size - at)
        return false;
    for (size_t i = 0; i < word.size; i++)
        if (ascii_fold(text.data[at + i]) != ascii_fold(word.data[i]))
            return false;
    return true;
}

bool ascii_contains(struct span text, struct span word);

/* WORDS has a space between each word and the next. */
bool ascii_is_any(struct span text, const char *words);
bool ascii_contains_any(struct span text, const char *words);
bool ascii_starts_with_any(struct span text, const char *words);
bool ascii_ends_with_any(struct span text, const char *words);
