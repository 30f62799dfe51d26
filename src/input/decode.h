/* Streams that decode the stream below them, which holds its signature. */
#pragma once

#include "input/format.h"
#include "input/stream.h"

/* Reads every member. Zeros may follow each. */
struct stream *decode_compressed(struct stream *below, const struct format *format);

/* Gives UTF-8, without the mark. A lone surrogate or a last odd byte becomes U+FFFD. */
struct stream *decode_utf16(struct stream *below);
