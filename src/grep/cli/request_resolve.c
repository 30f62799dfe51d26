#include "grep/cli/request.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/terminal.h"
#include "grep/cli/template.h"
#include "pattern/syntax/locale.h"

/* Takes the first operand as the patterns, unless an option gave some. */
static bool find_patterns(struct request *request)
{
    struct settings *settings = request->settings;
    if (settings->invalid_utf8 || settings->action == ACTION_LIST_FILES)
        return true;
    for (size_t i = 0; i < settings->patterns.count; i++)
        if (settings->patterns.items[i].role == QUERY_MAIN)
            return true;
    if (settings->operand_count == 0)
        return request_refuse(request);
    const char *text = request->operand_pattern = *settings->operands++;
    settings->operand_count--;
    /* This backslash only kept the pattern from looking like an option: it earns no warning. */
    if (settings->syntax != SYNTAX_FIXED && text[0] == '\\' && text[1] == '-')
        text++;
    LIST_PUSH(settings->patterns, (struct pattern_argument){FROM_TEXT, QUERY_MAIN, text});
    return true;
}

static bool is_null_device(const struct stat *file)
{
    struct stat null;
    return S_ISCHR(file->st_mode) && stat("/dev/null", &null) == 0 && file->st_dev == null.st_dev &&
           file->st_ino == null.st_ino;
}

static enum report_kind choose_report(const struct request *request)
{
    if (request->quiet)
        return REPORT_QUIET;
    /* Only as GNU grep: stopping early would hide damage later in a compressed file. */
    if (request->settings->gnu && is_null_device(&request->output->file))
        return REPORT_NOTHING;
    if (request->file_list != REPORT_LINES)
        return request->file_list;
    if (request->counts)
        return REPORT_COUNTS;
    if (request->settings->events.histogram)
        return REPORT_HISTOGRAM;
    return request->tally ? REPORT_TALLY : request->json ? REPORT_JSON : REPORT_LINES;
}

static void resolve_context(struct request *request)
{
    struct settings *settings = request->settings;
    bool prints_lines = settings->report == REPORT_LINES || settings->report == REPORT_JSON;
    settings->passthru &= prints_lines;
    if (settings->passthru) {
        settings->has_context = true;
        settings->after = CONTEXT_MOST;
        settings->group_separator = NULL;
    }
    if (!prints_lines || settings->passthru)
        return;
    uint64_t before = request->before == UNLIMITED ? request->context : request->before;
    uint64_t after = request->after == UNLIMITED ? request->context : request->after;
    settings->has_context = before != UNLIMITED || after != UNLIMITED;
    settings->before = before == UNLIMITED ? 0 : before;
    settings->after = after == UNLIMITED ? 0 : after;
}

static void resolve_decoding(struct request *request, bool decodes)
{
    struct settings *settings = request->settings;
    struct reader_options *input = &settings->scan.input;
    bool as_text = settings->binary_files == BINARY_FILES_TEXT;
    bool skips = settings->binary_files == BINARY_FILES_SKIP;
    input->binary = settings->gnu || skips ? BINARY_GNU : BINARY_EARLY_NUL;
    if (request->null_data || as_text)
        input->binary = BINARY_NEVER;
    input->shorten_nul_runs = !settings->gnu && !(as_text && request->stored_bytes);
    input->decompress = decodes;
    input->decode_marks = decodes && !settings->invalid_utf8;
    input->keep_mark = true;
    input->skip_packed = decodes && skips && request->archives != TOGGLE_ON;
    input->skip_walked_binary = settings->code && !request->binary_files_given;
    input->open_walked_packed = request->archives == TOGGLE_ON;
    if (!decodes)
        return;
    input->archives = toggle_or(request->archives, true) ? ARCHIVES_ALWAYS : ARCHIVES_NAMED;
    if (settings->walk.filter && settings->action == ACTION_SEARCH && !input->skip_packed) {
        input->judge_member = path_filter_judge_member;
        input->judge_context = settings->walk.filter;
        settings->walk.filters_members = !input->skip_walked_binary || input->open_walked_packed;
    }
}

static void resolve_reading(struct request *request)
{
    struct settings *settings = request->settings;
    struct reader_options *input = &settings->scan.input;
    bool decodes = !settings->gnu && !request->stored_bytes;
    input->line_rule = LINES_END_WITH(request->null_data ? '\0' : '\n');
    resolve_decoding(request, decodes);

    /* Only lines that are copied to the output can be read back in an endless loop. */
    const struct stat *output = &request->output->file;
    bool copies = settings->report == REPORT_LINES || settings->report == REPORT_JSON;
    if (copies && settings->max_count > 1 && S_ISREG(output->st_mode)) {
        input->output_device = output->st_dev;
        input->output_inode = output->st_ino;
    }

    struct pattern_options *patterns = &settings->query.patterns;
    patterns->gnu = settings->gnu;
    patterns->alphabet.line_rule = input->line_rule;
    patterns->skips_marks = decodes;
    patterns->alphabet.crlf = decodes && !request->null_data;
    patterns->boundary = request->whole_lines ? BOUNDARY_LINE
                         : request->words     ? BOUNDARY_WORD
                                              : BOUNDARY_NONE;
}

/* Asks the scan for no more than the report needs. */
static void resolve_detail(struct settings *settings)
{
    struct scan_options *scan = &settings->scan;
    bool limited = settings->max_count != UNLIMITED;
    bool text = settings_need_text(settings);
    scan->count_lines = settings->invert;
    scan->may_isolate = !settings->events.enabled && !settings->walk.read_devices;
    scan->omits_undigested = !settings->events.enabled && !settings->passthru &&
                             !settings->outer_names && settings->report != REPORT_JSON &&
                             settings->report != REPORT_OTHER_FILES &&
                             (settings->report != REPORT_COUNTS || settings->omit_zero_counts);
    if (!text && settings_need_one_line(settings))
        scan->detail = settings->invert ? DETAIL_COUNT : DETAIL_ANY;
    else if (!text && !limited) /* -m needs lines, to leave standard input just after the last */
        scan->detail = DETAIL_COUNT;
    else if (settings->invert || settings->has_context || settings->line_numbers)
        scan->detail = DETAIL_NUMBERED;
    else
        scan->detail = DETAIL_LINES;
    if (settings->max_count < SIZE_MAX && !settings->invert && !settings->after &&
        !settings->passthru && !settings->events.enabled)
        scan->selected_most = (size_t)settings->max_count;
    if (!settings->passthru && !settings->events.enabled)
        scan->wanted = (struct wanted_text){.only_listed = true,
                                            .inverted = settings->invert,
                                            .before = settings->before,
                                            .after = settings->after};
    if (settings->report == REPORT_TALLY && !settings->invert && !limited && !settings->gnu &&
        !settings->replacement)
        scan->tally = settings->show_pattern ? TALLY_PATTERNS : TALLY_SPANS;
}

static bool has_preset_or_indicators(const struct settings *settings)
{
    for (size_t i = 0; i < settings->patterns.count; i++) {
        const struct pattern_argument *argument = &settings->patterns.items[i];
        if (argument->role == QUERY_MAIN &&
            (argument->origin == FROM_PRESET || argument->origin == FROM_INDICATORS))
            return true;
    }
    return false;
}

/* Says what the query must tell of each match. */
static void resolve_matches(struct settings *settings)
{
    struct query_options *query = &settings->query;
    query->prefers_first =
        settings->code && (settings->syntax == SYNTAX_RIPGREP || settings->syntax == SYNTAX_FIXED);
    query->keeps_empty = settings->count_matches;
    if (!settings_need_text(settings) || settings->count_matches)
        settings->replacement = NULL;
    if (!settings->replacement)
        return;
    struct template template;
    template_parse(&template, settings->replacement);
    query->wants_groups = template.has_groups;
    query->keeps_empty = !settings->only_matching && settings->report != REPORT_TALLY;
    /* A template that shows nothing of the match is a redaction wherever whole files are passed on,
     * or built-in patterns find what to hide. Elsewhere overlaps are left as ripgrep leaves them.
     */
    query->covers = !template.has_references && !settings->only_matching &&
                    settings->report == REPORT_LINES &&
                    (settings->passthru || has_preset_or_indicators(settings));
    free(template.parts.items);
}

static void resolve_colors(struct request *request)
{
    struct settings *settings = request->settings;
    enum color_choice choice = request->color;
    if (choice == COLOR_UNSET)
        choice = settings->gnu ? COLOR_NEVER : COLOR_AUTO;
    if (choice == COLOR_AUTO && request->output->is_terminal &&
        (settings->gnu ? terminal_is_capable : terminal_wants_color)(STDOUT_FILENO))
        choice = COLOR_ALWAYS;
    if (choice != COLOR_ALWAYS)
        return;
    const char *old = colors_from_environment(&settings->colors, settings->invert);
    if (old)
        output_message(request->output,
                       "warning: GREP_COLOR='%s' is deprecated; use GREP_COLORS='mt=%s'", old, old);
}

static void resolve_layout(struct request *request)
{
    struct settings *settings = request->settings;
    settings->columns |= settings->vimgrep;
    bool for_people = settings->code && request->output->is_terminal;
    bool only_input = settings->operand_count
                          ? settings->operand_count == 1 && strcmp(settings->operands[0], "-") == 0
                          : !settings->searches_current_folder;
    settings->line_numbers =
        settings->report == REPORT_JSON ||
        toggle_or(request->line_numbers, settings->columns || (for_people && !only_input));
    settings->heading = settings->report == REPORT_LINES && !settings->vimgrep &&
                        !settings_interleave(settings) && toggle_or(request->heading, for_people);
    settings->omit_zero_counts = settings->code && !request->include_zero;
    /* Lines that -v selects hold no match, so ripgrep counts and prints them whole. */
    settings->count_matches &= settings->report == REPORT_COUNTS && !settings->invert;
    if (settings->code && settings->invert && !settings->has_conditions)
        settings->only_matching = false;
    if (settings->file_names == NAMES_IF_NEEDED &&
        (settings->vimgrep || settings->operand_count > 1))
        settings->file_names = NAMES_ALWAYS;
    settings->line_buffered |= request->output->is_terminal;
    settings->escape = request->output->is_terminal && !settings->gnu;
    settings->progress = !request->no_progress && !settings->gnu && !request->quiet;
    settings->hints = !settings->gnu && !request->quiet && isatty(STDERR_FILENO);
    settings->withhold_ill_formed = settings->gnu && settings->query.patterns.alphabet.utf8 &&
                                    settings->binary_files != BINARY_FILES_TEXT &&
                                    !settings->invalid_utf8;
    resolve_colors(request);
    if (!settings->colors.enabled)
        settings->hyperlink.format = NULL;
}

bool request_resolve(struct request *request)
{
    struct settings *settings = request->settings;
    request->output->as_gnu = settings->gnu;
    /* An alias for --code may name a syntax, which a later option then overrides. */
    if (request->syntaxes_conflict && !settings->code)
        return output_message(request->output, "conflicting matchers specified");
    if (settings->code && !request->syntax_given)
        settings->syntax = SYNTAX_RIPGREP;
    if (request->unknown_color && !settings->gnu)
        return output_message(request->output, "--color takes always, never or auto, not '%s'",
                              request->unknown_color);
    if (request->unknown_color && settings->action != ACTION_VERSION)
        settings->action = ACTION_HELP;
    if (settings->action != ACTION_SEARCH && settings->action != ACTION_LIST_FILES)
        return true;
    settings->query.patterns.alphabet.utf8 = locale_load(settings->gnu);
    struct event_options *events = &settings->events;
    events->enabled |= events->start || events->time_format || events->since || events->until ||
                       events->histogram || events->merge || events->tail;
    if (!request_check_options(request) || !find_patterns(request) ||
        !request_resolve_files(request) || !request_check_input(request))
        return false;
    settings->report = choose_report(request);
    resolve_context(request);
    resolve_reading(request);
    resolve_layout(request);
    resolve_matches(settings);
    resolve_detail(settings);
    return true;
}
