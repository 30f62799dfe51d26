#include "secrets/outcome.h"

#include <stdarg.h>
#include <stdio.h>

void messages_add(message_list *messages, const char *format, ...)
{
    char *message = NULL;
    va_list values;
    va_start(values, format);
    if (vasprintf(&message, format, values) < 0)
        memory_exhausted();
    va_end(values);
    LIST_PUSH(*messages, message);
}

bool outcome_fail(struct outcome *outcome, const struct error *error)
{
    /* Several git commands run at once, and may all fail for one reason. */
    message_list *problems = &outcome->problems;
    if (!problems->count || strcmp(problems->items[problems->count - 1], error->message) != 0)
        messages_add(problems, "%s", error->message);
    return false;
}
