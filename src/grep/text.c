#include "grep/text.h"

#include "base/terminal.h"
#include "cpu/bytes.h"
#include "grep/body.h"
#include "grep/decimal.h"

void text_append_field(struct buffer *output, const struct settings *settings, struct span text)
{
    if (settings->escape)
        terminal_escape(output, text, TERMINAL_ESCAPE_COLORS);
    else
        buffer_append(output, text);
}

static inline void append_separator(struct buffer *output, const struct colors *colors,
                                    uint8_t separator)
{
    if (colors->enabled)
        color_paint(output, &colors->of[COLOR_SEPARATOR], span_make(&separator, 1));
    else
        buffer_append_byte(output, separator);
}

void text_append_name(struct buffer *output, const struct settings *settings, const char *name,
                      uint8_t after)
{
    const struct color *color = &settings->colors.of[COLOR_FILE_NAME];
    buffer_append(output, buffer_span(&color->start));
    text_append_field(output, settings, span_of(name));
    buffer_append(output, color->end);
    if (settings->null_after_name || after == '\n')
        buffer_append_byte(output, settings->null_after_name ? '\0' : after);
    else
        append_separator(output, &settings->colors, after);
}

void text_append_head(struct buffer *output, const struct settings *settings,
                      const struct source *source, uint8_t separator)
{
    if (settings->file_names == NAMES_ALWAYS ||
        (settings->file_names == NAMES_IF_NEEDED && (source->walked || source->depth)))
        text_append_name(output, settings, source->name, separator);
}

static uint8_t separator_for(bool selected)
{
    return selected ? ':' : '-';
}

void text_prepare(struct printer *printer)
{
    const struct settings *settings = printer->settings;
    const struct source *source = printer->chunk->source;
    for (size_t selected = 0; selected < COUNT_OF(printer->heads); selected++) {
        printer->heads[selected].size = 0;
        text_append_head(&printer->heads[selected], settings, source, separator_for(selected));
    }
    /* As wide as the largest number that the source could need. */
    bool sized = source->size != OFFSET_NONE && !source->decoded;
    uint64_t largest = sized ? source->size + settings->line_numbers : INT64_MAX;
    printer->number_width = settings->initial_tab ? decimal_size(largest) : 0;
}

void text_print_separator(struct printer *printer)
{
    const struct settings *settings = printer->settings;
    if (!settings->group_separator)
        return;
    color_paint(printer->bytes, &settings->colors.of[COLOR_SEPARATOR],
                span_of(settings->group_separator));
    buffer_append_byte(printer->bytes, '\n');
}

static inline void print_number(struct printer *printer, uint64_t number, enum color_use use,
                                uint8_t separator)
{
    struct buffer *bytes = printer->bytes;
    const struct colors *colors = &printer->settings->colors;
    buffer_append(bytes, buffer_span(&colors->of[use].start));
    if (printer->number_width)
        for (size_t size = decimal_size(number); size < printer->number_width; size++)
            buffer_append_byte(bytes, ' ');
    decimal_append(bytes, number);
    buffer_append(bytes, colors->of[use].end);
    append_separator(bytes, colors, separator);
}

static void print_pattern_names(struct printer *printer)
{
    for (size_t i = 0; i < printer->ids.count; i++) {
        if (i)
            buffer_append_byte(printer->bytes, ',');
        text_append_field(printer->bytes, printer->settings,
                          patterns_name(printer->patterns, printer->ids.items[i]));
    }
    append_separator(printer->bytes, &printer->settings->colors, ':');
}

/* Prints the fields before SHOWN, which is all of LINE or one match in it. MATCH, if not NULL,
 * gives the column. Returns false if SHOWN is withheld instead. */
static inline bool print_head(struct printer *printer, const struct printed_line *line,
                              struct span shown, const struct match *match)
{
    const struct settings *settings = printer->settings;
    if (settings->withhold_ill_formed && bytes_first_ill_formed(shown) < shown.size) {
        printer->digest->withheld = true;
        return false;
    }
    size_t start = printer->bytes->size;
    uint8_t separator = separator_for(line->selected);
    buffer_append(printer->bytes, buffer_span(&printer->heads[line->selected]));
    if (settings->line_numbers)
        print_number(printer, line->number, COLOR_LINE_NUMBER, separator);
    if (settings->columns && match)
        print_number(printer, match->start + 1, COLOR_BYTE_OFFSET, separator);
    if (settings->byte_offsets) {
        bool of_match = match && (settings->only_matching || settings->vimgrep);
        print_number(printer, line->offset + (of_match ? match->start : 0), COLOR_BYTE_OFFSET,
                     separator);
    }
    if (settings->show_pattern && line->selected)
        print_pattern_names(printer);
    if (settings->initial_tab && printer->bytes->size > start && shown.size)
        buffer_append_byte(printer->bytes, '\t');
    return true;
}

/* For -o and --vimgrep. Returns false if the line is withheld from here on. */
static bool print_match(struct printer *printer, const struct printed_line *line,
                        struct match match)
{
    bool alone = printer->settings->only_matching;
    if (!print_head(printer, line,
                    alone ? span_slice(line->text, match.start, match.end) : line->text, &match))
        return false;
    if (alone)
        body_print_match(printer, line, match);
    else
        body_print_around(printer, line, match);
    printer_mind_limit(printer);
    return true;
}

/* Returns whether the line has a non-empty match. */
static bool print_each_match(struct printer *printer, const struct printed_line *line)
{
    struct match match;
    if (!printer_first_match(printer, &match))
        return false;
    while (print_match(printer, line, match) && printer_next_match(printer, &match))
        continue;
    return true;
}

static void print_line(struct printer *printer, const struct printed_line *line)
{
    const struct settings *settings = printer->settings;
    bool can_match = settings_line_can_match(settings, line->selected);
    if (settings->show_pattern && line->selected)
        printer_name_patterns(printer);
    if (can_match && (settings->only_matching || settings->vimgrep) &&
        print_each_match(printer, line))
        return;
    if (settings->only_matching)
        return;
    struct match first;
    bool has_column = settings->columns && can_match && printer_leftmost_match(printer, &first);
    if (!printer->stopped && print_head(printer, line, line->text, has_column ? &first : NULL))
        body_print(printer, line, can_match);
    printer_mind_limit(printer);
}

/* Whether lines go out just as they came in. */
static bool is_verbatim(const struct printer *printer, struct span text)
{
    const struct settings *settings = printer->settings;
    return !settings->line_numbers && !printer->heads[0].size && !settings->byte_offsets &&
           !settings->only_matching && !settings->show_pattern && body_is_verbatim(settings) &&
           !(settings->withhold_ill_formed && bytes_first_ill_formed(text) < text.size);
}

void text_print_passage(struct printer *printer, struct passage passage)
{
    if (passage.count && is_verbatim(printer, passage.text)) {
        buffer_append(printer->bytes, passage.text);
        return;
    }
    for (struct printed_line line; printer_next_line(printer, &passage, &line);)
        print_line(printer, &line);
}
