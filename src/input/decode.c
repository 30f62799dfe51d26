#include "input/decode.h"

#include <unicode/ustring.h>
#include <unicode/utf16.h>
#include <unistd.h>

#include "base/utf8.h"
#include "input/text.h"

struct decompressor {
    struct stream stream;
    const struct format *format;
    void *state;
    bool in_member;
};

static void fail_decompressing(struct decompressor *decompressor, enum chunk_problem problem,
                               const char *fault)
{
    struct error error;
    error_set(&error, "%s data %s", decompressor->format->name, fault);
    stream_fail(&decompressor->stream, problem, error.message);
}

/* Decodes the bytes that the stream below holds. */
static void decompress_held(struct decompressor *decompressor, struct codec_buffers *buffers)
{
    struct stream *below = decompressor->stream.below;
    const struct codec *codec = decompressor->format->codec;
    if (!decompressor->in_member) {
        stream_consume(below, text_leading_nuls(stream_held(below)));
        if (stream_held(below).size == 0)
            return;
        decompressor->state = codec->start(decompressor->state);
    }
    buffers->input = stream_held(below);
    enum codec_result result = codec->step(decompressor->state, buffers);
    stream_consume(below, stream_held(below).size - buffers->input.size);
    decompressor->in_member = result != CODEC_MEMBER_ENDED;
    if (result == CODEC_CORRUPT)
        fail_decompressing(decompressor, CHUNK_DAMAGED, "is corrupt");
    else if (result == CODEC_WINDOW_TOO_LARGE)
        fail_decompressing(decompressor, CHUNK_REFUSED,
                           "needs a window larger than the limit of 2 GiB");
    else if (result == CODEC_NEEDS_DICTIONARY)
        fail_decompressing(decompressor, CHUNK_REFUSED, "needs a dictionary");
    else if (result == CODEC_UNKNOWN_FILTER)
        fail_decompressing(decompressor, CHUNK_REFUSED, "needs a filter that liblzma lacks here");
}

static size_t pull_decompressed(struct stream *stream, uint8_t *to, size_t room)
{
    struct decompressor *decompressor = (struct decompressor *)stream;
    struct codec_buffers buffers = {.output = to, .room = room};
    for (;;) {
        decompress_held(decompressor, &buffers);
        if (buffers.room < room || stream->state == STREAM_FAILED)
            return room - buffers.room;
        if (stream_held(stream->below).size == 0 && !stream_hold_more(stream->below))
            break;
    }
    stream_follow_below(stream);
    if (stream->state == STREAM_ENDED && decompressor->in_member)
        fail_decompressing(decompressor, CHUNK_DAMAGED, "is cut short");
    return 0;
}

static void release_decompressor(struct stream *stream)
{
    struct decompressor *decompressor = (struct decompressor *)stream;
    if (decompressor->state)
        decompressor->format->codec->destroy(decompressor->state);
}

struct stream *decode_compressed(struct stream *below, const struct format *format)
{
    static const struct stream_kind kind = {pull_decompressed, release_decompressor, false};
    struct decompressor *decompressor = stream_create(sizeof *decompressor, &kind, below);
    decompressor->format = format;
    return &decompressor->stream;
}

enum {
    UNIT_SIZE = sizeof(UChar),
    LONGEST_UNIT_IN_UTF8 = 3,
    UNITS_AT_ONCE = 8 << 10,
    REPLACEMENT_CHARACTER = 0xFFFD,
};

struct converter {
    struct stream stream;
    bool swaps; /* the byte order is not this processor's */
};

/* Converts the whole characters that the stream below holds. Returns how many bytes it wrote. */
static size_t convert_held(struct converter *converter, uint8_t *to, size_t room)
{
    struct stream *below = converter->stream.below;
    struct span held = stream_held(below);
    UChar units[UNITS_AT_ONCE];
    size_t available = held.size / UNIT_SIZE;
    size_t count = size_min(size_min(available, UNITS_AT_ONCE), room / LONGEST_UNIT_IN_UTF8);
    if (count == 0)
        return 0;
    if (converter->swaps)
        swab(held.data, units, (ssize_t)(count * UNIT_SIZE));
    else
        memcpy(units, held.data, count * UNIT_SIZE);
    if (U16_IS_LEAD(units[count - 1]) && (count < available || below->state != STREAM_ENDED))
        count--;
    int32_t size = 0;
    u_strToUTF8WithSub((char *)to, (int32_t)room, &size, units, (int32_t)count,
                       REPLACEMENT_CHARACTER, NULL, &(UErrorCode){U_ZERO_ERROR});
    stream_consume(below, count * UNIT_SIZE);
    return (size_t)size;
}

static size_t pull_converted(struct stream *stream, uint8_t *to, size_t room)
{
    struct stream *below = stream->below;
    for (bool more = true;; more = stream_hold_more(below)) {
        size_t size = convert_held((struct converter *)stream, to, room);
        if (size)
            return size;
        if (!more)
            break;
    }
    if (below->state != STREAM_ENDED || stream_is_over(below))
        return stream_follow_below(stream);
    stream_consume(below, 1);
    return utf8_encode(REPLACEMENT_CHARACTER, to);
}

struct stream *decode_utf16(struct stream *below)
{
    static const struct stream_kind kind = {pull_converted, NULL, false};
    const UChar mark = 0xFEFF;
    struct converter *converter = stream_create(sizeof *converter, &kind, below);
    converter->swaps = !span_starts_with(stream_held(below), span_make(&mark, sizeof mark));
    stream_consume(below, sizeof mark);
    return &converter->stream;
}
