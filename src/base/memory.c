#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static void *checked(void *block)
{
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_allocate(size_t count, size_t size)
{
    return memory_resize(NULL, count, size);
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(size_max(count, 1), size_max(size, 1)));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total))
        memory_exhausted();
    return checked(realloc(block, size_max(total, 1)));
}

char *memory_copy_text(const void *text, size_t size)
{
    char *copy = memory_allocate(size + 1, 1);
    if (size)
        memcpy(copy, text, size);
    copy[size] = '\0';
    return copy;
}

void *memory_grow(void *block, size_t *capacity, size_t needed, size_t size)
{
    *capacity = size_max(needed, *capacity + *capacity / 2 + 8);
    return memory_resize(block, *capacity, size);
}
