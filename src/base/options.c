#include "base/options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/* getopt_long answers with a letter, or with this plus a long option's id. */
enum { LONG_BASE = 256 };

enum { HELP_COLUMN = 30 };

static int value_rule(const struct option_row *row)
{
    if (!row->value)
        return no_argument;
    return row->value[0] == '[' ? optional_argument : required_argument;
}

void option_parser_open(struct option_parser *parser, const struct option_row *rows,
                        size_t row_count, int count, char **words)
{
    *parser = (struct option_parser){
        .count = count, .words = words, .rows = rows, .row_count = row_count};
    parser->names = memory_zeroed(row_count + 1, sizeof *parser->names);
    struct option *name = parser->names;
    for (const struct option_row *row = rows; row < rows + row_count; row++) {
        if (row->name)
            *name++ = (struct option){row->name, value_rule(row), NULL, LONG_BASE + row->id};
        if (row->letter)
            buffer_append_byte(&parser->letters, (uint8_t)row->letter);
        if (row->letter && value_rule(row) == required_argument)
            buffer_append_byte(&parser->letters, ':');
    }
    optind = 0; /* starts afresh */
}

void option_parser_close(struct option_parser *parser)
{
    buffer_free(&parser->letters);
    free(parser->names);
}

int option_parser_next(struct option_parser *parser)
{
    int before = optind ? optind : 1;
    int answer = getopt_long(parser->count, parser->words, buffer_text(&parser->letters),
                             parser->names, NULL);
    /* getopt_long may first pass over operands. */
    for (parser->word = before; parser->word < optind; parser->word++) {
        const char *word = parser->words[parser->word];
        if (word[0] == '-' && word[1])
            break;
    }
    parser->value = optarg;
    parser->operands = optind;
    if (answer == -1)
        return OPTION_END;
    if (answer >= LONG_BASE)
        return answer - LONG_BASE;
    for (size_t i = 0; i < parser->row_count; i++)
        if (parser->rows[i].letter == answer)
            return parser->rows[i].id;
    return OPTION_MISTAKE;
}

static void describe_spelling(const struct option_row *row, struct buffer *help)
{
    if (row->letter)
        buffer_printf(help, "  -%c%s", row->letter, row->name ? ", " : "");
    else
        buffer_printf(help, "      ");
    if (row->name)
        buffer_printf(help, "--%s", row->name);
    if (value_rule(row) == required_argument)
        buffer_printf(help, "%c%s", row->name ? '=' : ' ', row->value);
    if (value_rule(row) == optional_argument)
        buffer_printf(help, "[=%s", row->value + 1);
}

static void describe_row(const struct option_row *row, struct buffer *help)
{
    size_t start = help->size;
    describe_spelling(row, help);
    int width = (int)(help->size - start);
    if (width + 2 > HELP_COLUMN) {
        buffer_append_byte(help, '\n');
        width = 0;
    }
    struct span line;
    for (struct span rest = span_of(row->help); span_split(&rest, '\n', &line); width = 0)
        buffer_printf(help, "%*s%.*s\n", HELP_COLUMN - width, "", (int)line.size, line.data);
}

void options_describe(const struct option_row *rows, size_t row_count, struct buffer *help)
{
    for (const struct option_row *row = rows; row < rows + row_count; row++) {
        if (!row->letter && !row->name)
            buffer_printf(help, "\n%s\n", row->help);
        else if (row->help)
            describe_row(row, help);
    }
}

bool option_number(const char *name, const char *text, uint64_t least, uint64_t most,
                   uint64_t *number, struct error *error)
{
    char *end = NULL;
    errno = 0;
    *number = strtoumax(text, &end, 10);
    if (text[0] >= '0' && text[0] <= '9' && !*end && !errno && *number >= least && *number <= most)
        return true;
    return error_set(error, "%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", name,
                     least, most, text);
}
