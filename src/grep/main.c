/* vkgrep: prints the lines that match patterns. */
#include <locale.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/descriptor.h"
#include "grep/interrupt.h"
#include "grep/listings.h"
#include "grep/request.h"
#include "grep/search.h"

_Noreturn void memory_exhausted(void)
{
    descriptor_write(STDERR_FILENO, span_of(PACKAGE_NAME ": memory exhausted\n"));
    _exit(STATUS_TROUBLE);
}

/* Only libraries call exit. libarchive does when memory runs out, and its 1 would mean "no match".
 */
static void end_in_trouble(void)
{
    _exit(STATUS_TROUBLE);
}

/* Each chunk's lines and output are allocated afresh. Left to itself, glibc would return that
 * memory to the kernel every time, and fault it in again. */
static void keep_freed_memory(void)
{
#ifdef M_TRIM_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
#endif
}

/* glibc reserves 64 MiB of addresses for each thread's heap. Under `ulimit -v`, that would leave
 * too few for the work. */
static void limit_heaps(void)
{
#ifdef M_ARENA_MAX
    struct rlimit addresses;
    if (getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur >> 30 < 1024)
        mallopt(M_ARENA_MAX, (int)(addresses.rlim_cur >> 30) + 1);
#endif
}

int main(int count, char **words)
{
    atexit(end_in_trouble);
    setlocale(LC_CTYPE, "");
    keep_freed_memory();
    limit_heaps();
    struct output output;
    output_open(&output, words[0]);
    struct settings settings = {0};
    struct request request = {.settings = &settings, .output = &output};

    enum exit_status status = STATUS_TROUBLE;
    if (request_read(&request, count, words) && request_resolve(&request))
        status = settings.action == ACTION_SEARCH ? search_run(&settings, &output)
                                                  : listing_print(&settings, &output);
    if (!output_close(&output))
        status = STATUS_TROUBLE;
    if (interrupt_caught())
        interrupt_end_by(interrupt_caught());
    /* Returning would run exit handlers beside a driver that may still be starting. */
    _exit((int)status);
}
