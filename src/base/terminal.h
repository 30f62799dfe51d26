/* Showing other people's text on a terminal without letting it drive the terminal. Thread-safe. */
#pragma once

#include "base/buffer.h"

/* Whether DESCRIPTOR is a terminal that can show colours and redraw a line. */
bool terminal_is_capable(int descriptor);

/* The same, unless NO_COLOR is set. */
bool terminal_wants_color(int descriptor);

static inline bool terminal_is_control(uint32_t point)
{
    return (point < 0x20 && point != '\t') || (point >= 0x7F && point < 0xA0);
}

enum terminal_colors { TERMINAL_ESCAPE_COLORS, TERMINAL_PASS_COLORS };

/* Appends TEXT with each byte of a control character, tab aside, as \xNN. That covers the C1
 * controls, in UTF-8 or as stray bytes. Returns whether a colour sequence passed: the caller then
 * appends TERMINAL_RESET at the end of the line. */
bool terminal_escape(struct buffer *output, struct span text, enum terminal_colors colors);

/* The size of the colour sequence that starts TEXT, or 0. */
size_t terminal_color_size(struct span text);

#define TERMINAL_RESET "\33[m"
