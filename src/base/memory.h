/* Allocation that never returns NULL. Release with free. Thread-safe. */
#pragma once

#include <stddef.h>

/* Defined by each program: says that memory ran out, and ends the process with status 2. */
_Noreturn void memory_exhausted(void);

/* Fits the allocator to a scan. A program calls this before it starts any thread. */
void memory_tune(void);

void *memory_allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull, malloc));

/* Returns SIZE bytes from TEXT with a NUL after them. */
char *memory_copy_text(const void *text, size_t size) __attribute__((returns_nonnull));

/* Enlarges BLOCK geometrically to hold NEEDED items, and updates CAPACITY. */
void *memory_grow(void *block, size_t *capacity, size_t needed, size_t size)
    __attribute__((returns_nonnull));

/* Returns zeroed address space, which costs memory only where it is written. Under a cap on address
 * space it settles for less than SIZE, down to SMALLEST, and updates SIZE. */
void *memory_reserve(size_t *size, size_t smallest) __attribute__((returns_nonnull));
void memory_unreserve(void *space, size_t size);

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* A growing array. All zeros is empty; free its items. */
#define LIST_OF(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define LIST_RESERVE(list, needed)                                                                 \
    ((needed) > (list).capacity                                                                    \
         ? (void)((list).items =                                                                   \
                      memory_grow((list).items, &(list).capacity, (needed), sizeof *(list).items)) \
         : (void)0)

/* The item must not be computed by anything that changes the list. */
#define LIST_PUSH(list, ...)                                                                       \
    (LIST_RESERVE(list, (list).count + 1), (list).items[(list).count] = (__VA_ARGS__),             \
     (void)(list).count++)

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b)
{
    return a > b ? a : b;
}
