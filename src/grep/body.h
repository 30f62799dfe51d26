/* The text of one output line, after its fields: coloured, shortened by -M, and made safe for a
 * terminal. Each function ends the line. */
#pragma once

#include "grep/printer.h"

static inline bool body_is_verbatim(const struct settings *settings)
{
    return !settings->colors.enabled && !settings->escape && !settings->excerpt_size;
}

void body_print_decorated(struct printer *printer, const struct printed_line *line, bool can_match);

/* LINE with all its matches. */
static inline void body_print(struct printer *printer, const struct printed_line *line,
                              bool can_match)
{
    if (body_is_verbatim(printer->settings))
        buffer_append(printer->bytes, span_make(line->text.data, line->text.size + 1));
    else
        body_print_decorated(printer, line, can_match);
}

/* LINE as if MATCH were its only one. */
void body_print_around(struct printer *printer, const struct printed_line *line,
                       struct match match);

/* MATCH and nothing else. */
void body_print_match(struct printer *printer, const struct printed_line *line, struct match match);
