/* Command-line options from one table, which gives both the parser and the --help text.
 *
 * Parsing is getopt_long's, with abbreviations and options after operands. It is not thread-safe,
 * and getopt_long itself describes a mistake on standard error. */
#pragma once

#include <getopt.h>

#include "base/buffer.h"
#include "base/error.h"

/* A row with neither a letter nor a name is a heading in the help. */
struct option_row {
    int id; /* positive; rows that mean the same share one. An option's letter makes a good id */
    char letter;
    const char *name;
    const char *value; /* what the help calls it, or NULL for none; "[WHEN]" is optional */
    const char *help;  /* NULL keeps the row out of the help; a newline starts another line */
};

enum { OPTION_END = -1, OPTION_MISTAKE = -2 };

struct option_parser {
    int count;
    char **words;
    const struct option_row *rows;
    size_t row_count;
    struct buffer letters;
    struct option *names;

    const char *value; /* of the last option, or NULL */
    int word;          /* equal for two letters in a row only if they share a word, as in -12 */
    int operands;      /* after OPTION_END: the index of the first operand in the reordered WORDS */
};

void option_parser_open(struct option_parser *parser, const struct option_row *rows,
                        size_t row_count, int count, char **words);
void option_parser_close(struct option_parser *parser);

/* Returns the next option's id, OPTION_END or OPTION_MISTAKE. */
int option_parser_next(struct option_parser *parser);

void options_describe(const struct option_row *rows, size_t row_count, struct buffer *help);

/* Reads TEXT, the value of the option NAME, as a decimal number from LEAST to MOST. */
bool option_number(const char *name, const char *text, uint64_t least, uint64_t most,
                   uint64_t *number, struct error *error);
