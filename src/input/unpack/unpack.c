#include "input/unpack/unpack.h"

#include <stdlib.h>

#include "input/decode/decode.h"
#include "input/stream/text.h"
#include "input/unpack/archive.h"
#include "input/unpack/convert.h"
#include "input/unpack/member_name.h"
#include "input/unpack/rare_codec.h"
#include "input/unpack/strip_ansi.h"
#include "input/unpack/zip_prefix.h"

void unpacker_init(struct unpacker *unpacker, const struct reader_options *options,
                   const struct entry *entry, struct stream *stored)
{
    unpacker->options = options;
    unpacker->keeps_plain = entry->keeps_plain;
    unpacker->entry =
        (struct level){.name = entry->name,
                       .path = span_of(entry->name),
                       .verdict = member_choice_init(&unpacker->choice, entry, options),
                       .stored = stored,
                       .top = stored};
    unpacker->entry.wanted = unpacker->entry.verdict == MEMBER_TAKEN || entry->keeps_plain;
    unpacker->level = &unpacker->entry;
}

/* Closes the streams above KEPT. */
static void close_layers(struct level *level, const struct stream *kept)
{
    if (level->archive_reader)
        archive_reader_close(level->archive_reader);
    level->archive_reader = NULL;
    for (; level->top != kept; level->layers--) {
        struct stream *below = level->top->below;
        level->prefix = level->top == level->prefix ? NULL : level->prefix;
        stream_close(level->top);
        level->top = below;
    }
    level->marked = NULL;
    level->converted = false;
}

static void close_level(struct level *level)
{
    close_layers(level, level->stored);
    stream_close(level->stored);
    free(level->name);
    free(level->unpacking_fault);
}

static void leave_member(struct unpacker *unpacker)
{
    struct level *member = unpacker->level;
    unpacker->level = member->outer;
    close_level(member);
    free(member);
}

void unpacker_free(struct unpacker *unpacker)
{
    while (unpacker->level->outer)
        leave_member(unpacker);
    close_level(&unpacker->entry);
    free(unpacker->choice.named.items);
}

static void add_layer(struct level *level, struct stream *stream)
{
    stream->below = level->top;
    level->top = stream;
    level->layers++;
}

static void read_as_empty(struct level *level, enum chunk_problem problem, const char *message)
{
    add_layer(level, stream_open_empty(level->top, problem, message));
    level->is_text = true;
}

/* What the level holds stays unknown, so none of it is missing. */
static void give_up(struct unpacker *unpacker, enum chunk_problem problem, const char *message)
{
    member_choice_excuse(&unpacker->choice, span_of(unpacker->level->name));
    read_as_empty(unpacker->level, problem, message);
}

/* Returns whether a text follows under the archive's own name: a failure, the bytes after it, or
 * the empty text that stands for an archive with no members. */
static bool finish_archive(struct unpacker *unpacker)
{
    struct level *level = unpacker->level;
    struct error error;
    enum chunk_problem problem = archive_reader_finish(level->archive_reader, &error);
    archive_reader_close(level->archive_reader);
    level->archive_reader = NULL;
    if (problem == CHUNK_SOUND && level->unpacking_fault) {
        problem = CHUNK_DAMAGED;
        error_set(&error, "%s", level->unpacking_fault);
    }
    if (problem != CHUNK_SOUND)
        give_up(unpacker, problem, error.message);
    else if (stream_is_over(level->top))
        read_as_empty(level, CHUNK_SOUND, NULL);
    else if (level->top->kind->seeks) /* what follows must not pass for the start of the file */
        add_layer(level, stream_open_rest(level->top));
    return problem != CHUNK_SOUND || !level->is_text || !level->had_members;
}

static struct stream *open_member(const struct level *outer, const struct archive_member *member)
{
    if (member->original) {
        struct error error;
        error_set(&error, "cannot unpack: it is a hard link to %s, which was left out",
                  member->original);
        return stream_open_empty(NULL, CHUNK_UNREADABLE, error.message);
    }
    if (!member->target)
        return archive_reader_open_member(outer->archive_reader);
    size_t size = strlen(member->target);
    return stream_open_memory((uint8_t *)memory_copy_text(member->target, size), size);
}

/* Leaves NAME as that of the member at PATH in the current level. */
static enum member_verdict judge_member(struct unpacker *unpacker, struct buffer *name,
                                        struct span path)
{
    const struct level *outer = unpacker->level;
    name->size = 0;
    buffer_append(name, span_of(outer->name));
    member_name_append(name, path);
    return outer->verdict == MEMBER_FILTERED
               ? member_choice_judge(&unpacker->choice, buffer_span(name), path)
               : outer->verdict;
}

/* Returns false if nothing is left of the current level, an archive. */
static bool enter_next_member(struct unpacker *unpacker)
{
    struct level *outer = unpacker->level;
    struct buffer name = {0};
    size_t outer_size = strlen(outer->name);
    for (struct archive_member member; archive_reader_next(outer->archive_reader, &member);) {
        if (member.target && !unpacker->options->reads_links)
            continue;
        /* A hard link's bytes came under their first name, and cannot be read again. */
        if (member.original &&
            judge_member(unpacker, &name, span_of(member.original)) == MEMBER_TAKEN)
            continue;
        outer->had_members = true;
        struct span path = span_of(member.path);
        enum member_verdict verdict = judge_member(unpacker, &name, path);
        if (verdict == MEMBER_SKIPPED || (member.original && verdict != MEMBER_TAKEN))
            continue;
        char *text = buffer_text(&name);
        struct stream *stored = open_member(outer, &member);
        unpacker->level = memory_allocate(1, sizeof *unpacker->level);
        *unpacker->level =
            (struct level){.outer = outer,
                           .name = text,
                           .path = span_make(text + outer_size + 1, path.size),
                           .depth = outer->depth + 1,
                           .modified = member.modified ? member.modified : outer->modified,
                           .verdict = verdict,
                           .wanted = verdict == MEMBER_TAKEN,
                           .stored = stored,
                           .top = stored};
        return true;
    }
    buffer_free(&name);
    return finish_archive(unpacker);
}

/* Gives the level a top stream that seeks. Returns false if it has given up instead. */
static bool hold_in_memory(struct unpacker *unpacker)
{
    struct level *level = unpacker->level;
    struct stream *top = level->top;
    if (!stream_hold_all(top)) {
        give_up(unpacker, CHUNK_REFUSED, "cannot unpack: a 7z archive " STREAM_HOLD_LIMIT_MESSAGE);
    } else if (top->state == STREAM_FAILED) {
        give_up(unpacker, top->problem, top->error.message);
    } else {
        add_layer(level, stream_open_held(top));
    }
    return !level->is_text;
}

static void enter_archive(struct unpacker *unpacker, enum packing packing)
{
    struct level *level = unpacker->level;
    level->was_archive = true;
    if (packing == PACKING_7Z && !level->top->kind->seeks && !hold_in_memory(unpacker))
        return;
    level->archive_reader = archive_reader_open(level->top, packing, &level->entry_count,
                                                unpacker->options->fall_back_to_stored);
    /* A text must follow, for the chunk that ends the input. */
    if (!enter_next_member(unpacker))
        level->wanted = false;
}

static void prepare_fall_back(const struct unpacker *unpacker)
{
    struct level *level = unpacker->level;
    if (unpacker->options->fall_back_to_stored && level->layers == 0 && !level->was_archive)
        stream_keep(level->stored);
}

static void unpack(struct unpacker *unpacker, const struct format *format)
{
    struct level *level = unpacker->level;
    struct error error;
    prepare_fall_back(unpacker);
    if (format->kind == FORMAT_UNSUPPORTED) {
        error_set(&error, "cannot unpack: the %s format is not supported", format->name);
        give_up(unpacker, CHUNK_DAMAGED, error.message);
    } else if ((format->kind == FORMAT_ARCHIVE ? level->depth : level->layers) >=
               UNPACK_DEPTH_LIMIT) {
        error_set(&error, "cannot unpack: %s is nested deeper than the limit of %d", format->name,
                  UNPACK_DEPTH_LIMIT);
        give_up(unpacker, CHUNK_REFUSED, error.message);
    } else if (format->kind == FORMAT_ARCHIVE) {
        enter_archive(unpacker, format->packing);
    } else {
        level->compressed = true;
        add_layer(level, format->codec
                             ? decode_open(level->top, format->codec, unpacker->options->pool)
                             : rare_codec_open(level->top, format->packing));
    }
}

/* The text in a compressed file counts as its one member. */
static bool takes_decompressed(struct unpacker *unpacker)
{
    struct level *level = unpacker->level;
    struct span inner = member_name_decompressed(level->path);
    struct buffer name = {0};
    buffer_append(&name, span_of(level->name));
    member_name_append(&name, inner);
    struct span path =
        span_make(level->path.data, (size_t)(inner.data - level->path.data) + inner.size);
    bool taken = member_choice_judge(&unpacker->choice, buffer_span(&name), path) == MEMBER_TAKEN;
    if (taken && unpacker->choice.named.count) {
        free(level->name);
        level->name = buffer_text(&name);
        level->path = span_of("");
    } else {
        buffer_free(&name);
    }
    return taken;
}

/* A failure may hide an archive. But a filter that drops a file drops its being unreadable too. */
static void skip_text(struct unpacker *unpacker, struct buffer *head)
{
    const struct level *level = unpacker->level;
    const struct stream *top = level->top;
    head->size = 0;
    if (top->state == STREAM_FAILED && (level->compressed || unpacker->choice.named.count))
        give_up(unpacker, top->problem, top->error.message);
    else
        read_as_empty(unpacker->level, CHUNK_SOUND, NULL);
}

static bool skips_packed(const struct reader_options *options)
{
    return options->skip_packed || (options->skip_walked_binary && !options->open_walked_packed);
}

static bool looks_for_zips(const struct reader_options *options)
{
    return options->archives != ARCHIVES_NEVER && !skips_packed(options);
}

static bool takes_own_text(const struct unpacker *unpacker)
{
    const struct level *level = unpacker->level;
    return level->verdict == MEMBER_TAKEN || (unpacker->keeps_plain && !level->outer);
}

/* MARK is the format of the text's mark, or NULL. A mark outranks the encoding that was given. */
static void begin_text(struct unpacker *unpacker, struct buffer *head, const struct format *mark)
{
    const struct reader_options *options = unpacker->options;
    struct level *level = unpacker->level;
    level->is_text = true;
    const char *encoding = mark                               ? mark->name
                           : text_has_mark(buffer_span(head)) ? NULL
                                                              : options->encoding;
    if (!mark && looks_for_zips(options)) {
        level->watched = options->fall_back_to_stored ? NULL : level->top;
        level->prefix = zip_prefix_open(level->top, level->path, head, options);
    }
    if (level->prefix) {
        if (!zip_prefix_is_watching(level->prefix))
            prepare_fall_back(unpacker);
        add_layer(level, level->prefix);
    }
    level->wanted = takes_own_text(unpacker) ||
                    (level->compressed && !level->was_archive && takes_decompressed(unpacker));
    if (!level->wanted) {
        skip_text(unpacker, head);
        return;
    }
    level->converted = encoding || options->strip_ansi;
    if (level->converted && head->size)
        stream_unread(level->top, head);
    if (mark && options->mixed_encodings) {
        level->marked = level->top;
        stream_keep(level->marked);
    }
    if (mark)
        stream_consume(level->top, mark->signature.size);
    if (encoding)
        add_layer(level, convert_open(level->top, encoding));
    if (options->strip_ansi)
        add_layer(level, strip_ansi_open(level->top));
}

bool unpacker_is_plain(const struct unpacker *unpacker, struct span head)
{
    const struct reader_options *options = unpacker->options;
    struct stream *file = unpacker->entry.stored;
    return takes_own_text(unpacker) && !options->encoding && !options->strip_ansi &&
           !format_recognise(head, options) &&
           !(looks_for_zips(options) &&
             zip_prefix_exists(file, unpacker->entry.path, head, options)) &&
           file->state != STREAM_FAILED;
}

/* Returns false if the writer has yet to send a whole head. */
static bool read_head(struct stream *stream, struct buffer *head, size_t chunk_size)
{
    /* A small file comes whole, and shows its end, in this one read. */
    size_t wanted = size_max(chunk_size + 1, FORMAT_HEAD_SIZE);
    while (head->size < FORMAT_HEAD_SIZE)
        if (stream_append(stream, head, wanted - head->size) == 0)
            return stream_is_over(stream);
    return true;
}

/* A finished line is never held back for a signature that may yet come. */
static bool can_decide_early(struct span head, const struct reader_options *options)
{
    bool looks =
        options->decompress || options->decode_marks || options->archives != ARCHIVES_NEVER;
    return !looks || lines_first_size(options->line_rule, head);
}

bool unpacker_find_text(struct unpacker *unpacker, struct buffer *head)
{
    const struct reader_options *options = unpacker->options;
    for (;;) {
        struct level *level = unpacker->level;
        /* Whether damage shows in text that a filter drops must not depend on the chunk size. */
        bool may_drop = level->compressed && !level->wanted;
        bool whole = read_head(level->top, head, may_drop ? 0 : options->chunk_size);
        struct span bytes = buffer_span(head);
        if (level->is_text)
            return whole || can_decide_early(bytes, options);
        const struct format *format = format_recognise(bytes, options);
        if (!whole &&
            (format_needs_more(bytes, options) || (!format && !can_decide_early(bytes, options))))
            return false;
        bool is_text = !format || format->kind == FORMAT_MARKED_TEXT;
        if (format &&
            (is_text ? options->skip_packed && !options->encoding : skips_packed(options))) {
            head->size = 0;
            level->wanted &= !options->skip_walked_binary;
            give_up(unpacker, CHUNK_SOUND, NULL);
        } else if (is_text) {
            begin_text(unpacker, head, format);
        } else {
            stream_unread(level->top, head);
            unpack(unpacker, format);
        }
    }
}

static void move_fault(struct chunk *chunk, struct level *level)
{
    if (!level->unpacking_fault)
        level->unpacking_fault = memory_copy_text(chunk->message, strlen(chunk->message));
    chunk_set_problem(chunk, CHUNK_SOUND, NULL);
}

/* Returns whether the level is now to be read again as stored. */
static bool fall_back(struct level *level, struct chunk *last)
{
    if (last->problem == CHUNK_SOUND && level->unpacking_fault)
        chunk_set_problem(last, CHUNK_WARNING, level->unpacking_fault);
    if (last->problem != CHUNK_DAMAGED || level->top->state != STREAM_FAILED)
        return false;
    if (level->stored->state == STREAM_FAILED) {
        /* A member's stored bytes can be had only as part of its archive's. */
        if (level->outer)
            move_fault(last, level->outer);
        return false;
    }
    if (!level->stored->keeping && !level->stored->kind->seeks)
        return false;
    move_fault(last, level);
    close_layers(level, level->stored);
    stream_rewind(level->stored);
    level->compressed = false;
    level->is_text = level->repeated = true;
    return true;
}

/* Returns whether marked text is now to be read again, as it is stored. */
static bool repeat_marked(struct level *level, struct chunk *last)
{
    if (!level->marked || last->problem != CHUNK_SOUND)
        return false;
    close_layers(level, level->marked);
    level->repeated = stream_rewind(level->top);
    if (!level->repeated)
        chunk_set_problem(last, CHUNK_REFUSED,
                          "UTF-16 or UTF-32 is larger than the limit of 64 MiB for what is not a "
                          "plain file");
    return level->repeated;
}

/* Returns whether the text was a prefix, whose zip is now to be read. */
static bool pass_prefix(struct level *level)
{
    if (!level->prefix || !zip_prefix_leave(level->prefix))
        return false;
    close_layers(level, level->prefix->below);
    level->is_text = false;
    level->was_archive = true;
    return true;
}

/* Returns whether a member that was named is missing, and now stands as a text that fails. */
static bool report_missing(struct unpacker *unpacker)
{
    struct level *level = &unpacker->entry;
    struct span name;
    if (!member_choice_next_missing(&unpacker->choice, &name))
        return false;
    free(level->name);
    level->name = memory_copy_text(name.data, name.size);
    level->path = span_of("");
    level->wanted = false;
    read_as_empty(level, CHUNK_UNREADABLE, "no such member");
    return true;
}

bool unpacker_leave_text(struct unpacker *unpacker, struct chunk *last)
{
    struct level *level = unpacker->level;
    const struct stream *watched = level->watched;
    level->watched = NULL;
    if (pass_prefix(level))
        return true;
    if (watched && !last->source->abandoned)
        zip_prefix_check_end(watched, last);
    if (repeat_marked(level, last) ||
        (unpacker->options->fall_back_to_stored && fall_back(level, last)))
        return true;
    while (unpacker->level->outer) {
        leave_member(unpacker);
        if (enter_next_member(unpacker))
            return true;
    }
    return report_missing(unpacker);
}

struct stream *unpacker_decompressor(struct unpacker *unpacker)
{
    struct level *level = unpacker->level;
    if (level->outer || !level->compressed || level->was_archive)
        return NULL;
    if (level->layers == 2 && level->top == level->prefix && zip_prefix_is_idle(level->prefix))
        close_layers(level, level->prefix->below);
    return level->layers == 1 ? level->top : NULL;
}
