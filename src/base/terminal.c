#include "base/terminal.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/utf8.h"

bool terminal_is_capable(int descriptor)
{
    const char *kind = getenv("TERM");
    return kind && strcmp(kind, "dumb") != 0 && isatty(descriptor);
}

bool terminal_wants_color(int descriptor)
{
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && terminal_is_capable(descriptor);
}

size_t terminal_color_size(struct span text)
{
    /* grep and gcc follow each colour with "erase to the end of the line", which hides nothing
     * while the cursor cannot be moved back. */
    if (span_starts_with(text, span_of("\33[K")))
        return 3;
    if (!span_starts_with(text, span_of("\33[")))
        return 0;
    size_t size = 2;
    while (size < text.size && text.data[size] >= '0' && text.data[size] <= ';')
        size++;
    return size < text.size && text.data[size] == 'm' ? size + 1 : 0;
}

static void append_hexadecimal(struct buffer *output, struct span bytes)
{
    static const uint8_t digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t escape[] = {'\\', 'x', digits[bytes.data[i] >> 4], digits[bytes.data[i] & 15]};
        buffer_append(output, span_make(escape, sizeof escape));
    }
}

bool terminal_escape(struct buffer *output, struct span text, enum terminal_colors colors)
{
    bool colored = false;
    size_t copied = 0;
    for (size_t at = 0, size = 0; at < text.size; at += size) {
        uint32_t point = text.data[at];
        size = size_max(utf8_decode(text.data + at, text.size - at, &point), 1);
        if (!terminal_is_control(point))
            continue;
        size_t color_size = terminal_color_size(span_slice(text, at, text.size));
        if (color_size && colors == TERMINAL_PASS_COLORS) {
            colored = true;
            size = color_size;
            continue;
        }
        buffer_append(output, span_slice(text, copied, at));
        append_hexadecimal(output, span_slice(text, at, at + size));
        copied = at + size;
    }
    buffer_append(output, span_slice(text, copied, text.size));
    return colored;
}
