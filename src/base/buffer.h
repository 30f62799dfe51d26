/* Growing bytes. All zeros is an empty buffer. */
#pragma once

#include "base/memory.h"
#include "base/span.h"

struct buffer {
    uint8_t *data;
    size_t size, capacity;
};

/* Makes room for EXTRA more bytes and returns where they go. The size does not change. */
static inline uint8_t *buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (!buffer->data || extra > buffer->capacity - buffer->size)
        buffer->data = memory_grow(buffer->data, &buffer->capacity, buffer->size + extra, 1);
    return buffer->data + buffer->size;
}

static inline void buffer_append(struct buffer *buffer, struct span bytes)
{
    if (bytes.size == 0)
        return;
    memcpy(buffer_reserve(buffer, bytes.size), bytes.data, bytes.size);
    buffer->size += bytes.size;
}

static inline void buffer_append_byte(struct buffer *buffer, uint8_t byte)
{
    *buffer_reserve(buffer, 1) = byte;
    buffer->size++;
}

static inline struct span buffer_span(const struct buffer *buffer)
{
    return span_make(buffer->data ? buffer->data : (const uint8_t *)"", buffer->size);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Returns the contents with a NUL after them, which the size does not count. */
char *buffer_text(struct buffer *buffer);

/* Leaves the buffer empty and usable. */
void buffer_free(struct buffer *buffer);
