/* A failure, described for the user. Library code fills one in and returns; programs print it. */
#pragma once

#include <stdbool.h>

struct error {
    char message[320];
};

/* Both return false, so that a failing function can end with `return error_set(...)`. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool error_from_errno(struct error *error, int number);
