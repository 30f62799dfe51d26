#include "tests/fuzz/support.h"

#include <locale.h>
#include <stdlib.h>

#include "base/memory.h"

void memory_exhausted(void)
{
    abort();
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count, (void)arguments;
    if (!setlocale(LC_ALL, "C.UTF-8"))
        abort();
    return 0;
}
