#include "input/decode.h"

#include <errno.h>
#include <iconv.h>

#include "base/utf8.h"
#include "input/text.h"

struct decompressor {
    struct stream stream;
    const struct format *format;
    void *state;
    bool in_member;
};

static void fail_decompressing(struct decompressor *decompressor, const char *fault)
{
    struct error error;
    error_set(&error, "%s data %s", decompressor->format->name, fault);
    stream_fail(&decompressor->stream, CHUNK_DAMAGED, error.message);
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
        fail_decompressing(decompressor, "is corrupt");
    else if (result == CODEC_WINDOW_TOO_LARGE)
        fail_decompressing(decompressor, "needs a window larger than the limit of 2 GiB");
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
        fail_decompressing(decompressor, "is cut short");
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

enum { UNIT_SIZE = 2, REPLACEMENT_CHARACTER = 0xFFFD };

struct converter {
    struct stream stream;
    iconv_t conversion;
};

static size_t pull_converted(struct stream *stream, uint8_t *to, size_t room)
{
    struct stream *below = stream->below;
    for (bool more = true;;) {
        struct span held = stream_held(below);
        char *input = (char *)held.data;
        char *output = (char *)to;
        size_t left = held.size;
        size_t status =
            iconv(((struct converter *)stream)->conversion, &input, &left, &output, &room);
        stream_consume(below, held.size - left);
        if (output != (char *)to)
            return (size_t)(output - (char *)to);
        if ((status == (size_t)-1 && errno == EILSEQ) ||
            (!more && left && below->state == STREAM_ENDED)) {
            stream_consume(below, size_min(left, UNIT_SIZE));
            return utf8_encode(REPLACEMENT_CHARACTER, to);
        }
        if (!more)
            return stream_follow_below(stream);
        more = stream_hold_more(below);
    }
}

static void release_converter(struct stream *stream)
{
    iconv_close(((struct converter *)stream)->conversion);
}

struct stream *decode_utf16(struct stream *below, const struct format *format)
{
    static const struct stream_kind kind = {pull_converted, release_converter, false};
    iconv_t conversion = iconv_open("UTF-8", format->name);
    if ((intptr_t)conversion == -1) {
        struct error error;
        error_set(&error, "cannot convert %s: %s", format->name, strerror(errno));
        return stream_open_empty(below, CHUNK_UNREADABLE, error.message);
    }
    struct converter *converter = stream_create(sizeof *converter, &kind, below);
    converter->conversion = conversion;
    stream_consume(below, format->signature.size);
    return &converter->stream;
}
