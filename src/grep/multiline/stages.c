#include "grep/multiline/stages.h"

#include <stdlib.h>

#include "base/utf8.h"
#include "grep/console/padded.h"

enum {
    /* A chunk's copy has this much room in front, which as a rule takes all that is held. */
    HEADROOM = 4096,
    /* Past this size, held text is searched again only once it has grown by a quarter. */
    SEARCHED_EACH_TIME = 1 << 20,
    /* With fewer key lines, a chunk is not worth searching on its own. */
    FORECAST_LINES_FEWEST = 16,
};

void multiline_stages_open(struct multiline_stages *stages, const struct settings *settings,
                           const struct query *query, struct scan_options *options)
{
    *stages =
        (struct multiline_stages){.settings = settings, .query = query, .binary_from = OFFSET_NONE};
    stitcher_open(&stages->stitcher, query, &settings->query);
    options->detail = DETAIL_LINES;
    options->selected_most = 0;
    options->count_lines = false;
    options->tally = TALLY_NONE;
    options->wanted = (struct wanted_text){0};
}

void multiline_skip_source(struct multiline_stages *stages)
{
    stitcher_reset(&stages->stitcher);
    stages->held.size = stages->searched = 0;
    stages->binary_from = OFFSET_NONE;
}

static bool is_final(const struct chunk *chunk)
{
    return chunk->ends_source || chunk->terminator_added || chunk->cut ||
           chunk->problem != CHUNK_SOUND;
}

static struct stitched_text text_of(const struct chunk *chunk, struct span bytes, size_t offset)
{
    return (struct stitched_text){bytes, offset, is_final(chunk),
                                  chunk->terminator_added || chunk->cut, chunk->cut};
}

/* Searches TEXT, and returns how far it is settled. A failure becomes the chunk's problem. */
static size_t search(struct stitcher *stitcher, const struct stitched_text *text,
                     struct chunk *chunk)
{
    size_t settled = 0;
    struct error error;
    if (!stitcher_search(stitcher, text, &settled, &error))
        chunk_set_problem(chunk, CHUNK_REFUSED, error.message);
    return settled;
}

/* Makes PIECE stand for the lines of TEXT from START to END, and gives it their digest. */
static void give_lines(const struct settings *settings, struct stitcher *stitcher,
                       struct selection *selection, const struct stitched_text *text,
                       struct match lines, struct piece *piece)
{
    struct chunk *chunk = &piece->chunk;
    chunk->offset = lines.start;
    chunk->text = span_slice(text->bytes, lines.start - text->offset, lines.end - text->offset);
    if (lines.end < text->offset + text->bytes.size)
        chunk->terminator_added = chunk->cut = false;
    if (chunk->text.size == 0)
        return;
    stitcher_select(stitcher, chunk->text, lines.start,
                    settings->scan.detail == DETAIL_NUMBERED || settings->scan.count_lines,
                    selection);
    digest_make(settings, NULL, piece, selection);
    stitcher_give(stitcher, lines.start, lines.end,
                  settings_need_text(settings) ? piece->digest : NULL);
    piece->weight = piece->digest ? digest_weight(piece->digest) : 0;
}

static void digest_whole_source(const struct multiline_stages *stages, struct piece *piece,
                                const struct selection *candidates)
{
    const struct settings *settings = stages->settings;
    if (candidates->lines.count == 0 && !settings->invert && !settings->has_context) {
        digest_make(settings, NULL, piece, candidates);
        return;
    }
    struct stitcher stitcher;
    struct selection selection = {0};
    struct stitched_text text = text_of(&piece->chunk, piece->chunk.text, 0);
    stitcher_open(&stitcher, stages->query, &settings->query);
    stitcher_add_candidates(&stitcher, candidates->lines.items, candidates->lines.count, 0);
    struct match lines = {0, search(&stitcher, &text, &piece->chunk)};
    give_lines(settings, &stitcher, &selection, &text, lines, piece);
    stitcher_close(&stitcher);
    free(selection.lines.items);
}

/* Gives DIGEST the matches of CHUNK alone, so that most of the search is done in parallel. */
static void forecast(const struct multiline_stages *stages, const struct chunk *chunk,
                     const struct selection *candidates, struct digest *digest)
{
    const struct query_options *options = &stages->settings->query;
    /* These report other text than the match, or groups that may lie in an earlier chunk. */
    if (options->covers || options->capture ||
        (options->wants_groups && stages->settings->syntax == SYNTAX_PERL))
        return;
    struct stitcher stitcher;
    struct stitched_text text = {.bytes = chunk->text};
    size_t settled = 0;
    struct error error;
    stitcher_open(&stitcher, stages->query, options);
    stitcher_add_candidates(&stitcher, candidates->lines.items, candidates->lines.count, 0);
    /* The sequence stage meets any failure again, if it is real. */
    (void)stitcher_search(&stitcher, &text, &settled, &error);
    stitcher_give(&stitcher, 0, settled, digest);
    stitcher_close(&stitcher);
}

/* Gives TO the memory of FROM, with PART of it moved to the offset AT and nothing after that. For a
 * very long line, fresh memory would cost more than all the rest. */
static void take_over(struct buffer *to, struct buffer *from, struct span part, size_t at)
{
    size_t start = (size_t)(part.data - from->data);
    buffer_free(to);
    *to = *from;
    *from = (struct buffer){0};
    to->size = start + part.size;
    buffer_reserve(to, at);
    memmove(to->data + at, to->data + start, part.size);
    to->size = at + part.size;
}

void multiline_digest(const struct multiline_stages *stages, struct piece *piece,
                      const struct selection *selection)
{
    struct chunk *chunk = &piece->chunk;
    if (chunk_is_whole(chunk)) {
        digest_whole_source(stages, piece, selection);
        return;
    }
    /* The copy is the headroom, the text, and the selected lines. */
    struct digest *digest = memory_zeroed(1, sizeof *digest);
    struct span lines =
        span_make(selection->lines.items, selection->lines.count * sizeof(struct line));
    size_t size = HEADROOM + chunk->text.size + PADDING;
    digest->unsearched_lines = size + -size % sizeof(size_t);
    if (chunk_can_give(chunk, chunk->text.size)) {
        take_over(&digest->text, &chunk->bytes, chunk->text, HEADROOM);
        buffer_reserve(&digest->text, digest->unsearched_lines + lines.size - digest->text.size);
        chunk->text.data = digest->text.data + HEADROOM;
    } else {
        digest->text.capacity = digest->unsearched_lines + lines.size;
        digest->text.data = memory_allocate(digest->text.capacity, 1);
        digest->text.size = HEADROOM;
        buffer_append(&digest->text, chunk->text);
    }
    padded_finish(&digest->text);
    digest->text.size = digest->unsearched_lines;
    buffer_append(&digest->text, lines);
    if (selection->lines.count >= FORECAST_LINES_FEWEST && !is_final(chunk))
        forecast(stages, chunk, selection, digest);
    piece->digest = digest;
    piece->weight = digest_weight(digest);
}

/* Returns what is held, followed by the chunk in COPY, which may be NULL. */
static struct span join(struct multiline_stages *stages, const struct chunk *chunk,
                        const struct digest *copy)
{
    struct buffer *held = &stages->held;
    if (!copy)
        return buffer_span(held);
    if (held->size == 0)
        stages->held_offset = stages->given = chunk->offset;
    size_t offset = stages->held_offset + held->size;
    if (chunk->binary_from != OFFSET_NONE && stages->binary_from == OFFSET_NONE)
        stages->binary_from =
            offset + chunk->binary_from - size_min(chunk->offset, chunk->binary_from);
    const void *lines = copy->text.data + copy->unsearched_lines;
    stitcher_add_candidates(&stages->stitcher, lines,
                            (copy->text.size - copy->unsearched_lines) / sizeof(struct line),
                            offset);
    stitcher_set_forecast(&stages->stitcher, copy, offset);
    uint8_t *text = copy->text.data + HEADROOM;
    if (held->size <= HEADROOM)
        return span_make(memcpy(text - held->size, buffer_span(held).data, held->size),
                         held->size + chunk->text.size);
    buffer_append(held, span_make(text, chunk->text.size));
    padded_finish(held);
    return buffer_span(held);
}

/* Keeps what has not gone on of BYTES, which join returned for COPY. */
static void hold(struct multiline_stages *stages, struct span bytes, struct digest *copy)
{
    size_t start = stages->given - stages->held_offset;
    start -= size_min(start, stages->stitcher.context_size);
    for (size_t left = UTF8_LONGEST;
         left > 0 && start > 0 && utf8_is_continuation(bytes.data[start]); left--)
        start--;
    struct buffer *held = &stages->held;
    stages->held_offset += start;
    if (bytes.data == held->data && start == 0)
        return;
    if (bytes.data != held->data && bytes.size - start >= CHUNK_TAKEN_LEAST) {
        take_over(held, &copy->text, span_slice(bytes, start, bytes.size), 0);
        padded_finish(held);
        return;
    }
    held->size = 0;
    /* If BYTES are the buffer's own, it has room and does not move. */
    memmove(buffer_reserve(held, bytes.size - start), bytes.data + start, bytes.size - start);
    held->size = bytes.size - start;
}

/* A replacement that takes a line's newline joins it to the next, if that is selected too. */
static size_t keep_joinable(const struct multiline_stages *stages, size_t settled)
{
    const struct stitcher *stitcher = &stages->stitcher;
    size_t match = stitcher->matches.count;
    for (size_t i = stitcher->stretches.count; i-- > 0;) {
        struct match lines = stitcher->stretches.items[i];
        while (match > 0 && stitcher->matches.items[match - 1].start >= lines.end)
            match--;
        if (lines.end < settled || match == 0 ||
            (lines.end == settled && stitcher->matches.items[match - 1].end < settled))
            break;
        settled = size_min(settled, lines.start);
    }
    return settled;
}

void multiline_sequence(struct multiline_stages *stages, struct piece *piece)
{
    struct chunk *chunk = &piece->chunk;
    struct digest *copy = piece->digest;
    if (copy ? !copy->unsearched_lines : stages->held.size == 0)
        return;
    struct span bytes = join(stages, chunk, copy);
    struct stitched_text text = text_of(chunk, bytes, stages->held_offset);
    bool searches = text.final || stages->searched < SEARCHED_EACH_TIME ||
                    bytes.size > stages->searched + stages->searched / 4;
    struct match lines = {stages->given,
                          searches ? search(&stages->stitcher, &text, chunk) : stages->given};
    stitcher_set_forecast(&stages->stitcher, NULL, 0);
    if (searches && stages->settings->replacement && !is_final(chunk)) {
        size_t settled = lines.end;
        lines.end = keep_joinable(stages, settled);
        if (settled - lines.end > MULTILINE_LIMIT)
            chunk_set_problem(chunk, CHUNK_REFUSED,
                              "--replace would join lines past the limit of 16 MiB");
    }
    piece->digest = NULL;
    piece->weight = 0;
    chunk->binary_from = stages->binary_from;
    give_lines(stages->settings, &stages->stitcher, &stages->selection, &text, lines, piece);
    chunk->text.data = NULL;
    stages->given = lines.end;
    if (text.final || is_final(chunk)) {
        multiline_skip_source(stages);
    } else {
        hold(stages, bytes, copy);
        stages->searched = searches ? stages->held.size : stages->searched;
    }
    if (copy && copy->ill_formed && piece->digest)
        ((struct digest *)piece->digest)->ill_formed = true;
    if (copy)
        digest_free(copy);
}
