#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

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

void *memory_reserve(size_t *size, size_t smallest)
{
    enum { SHARE_OF_CAP = 8, SMALL_PAGES = 256 << 10 };
    struct rlimit cap;
    if (getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur / SHARE_OF_CAP < *size)
        *size = size_max(cap.rlim_cur / SHARE_OF_CAP, smallest);
    char *space = mmap(NULL, *size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (space == MAP_FAILED)
        memory_exhausted();
#ifdef MADV_HUGEPAGE
    /* Huge pages speed up random access, but clearing one costs more than a small search. */
    if (*size > 16 * (size_t)SMALL_PAGES)
        madvise(space + SMALL_PAGES, *size - 2 * (size_t)SMALL_PAGES, MADV_HUGEPAGE);
#endif
    return space;
}

void memory_unreserve(void *space, size_t size)
{
    munmap(space, size);
}
