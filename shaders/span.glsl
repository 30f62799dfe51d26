/* The spans that dfa_spans leaves in the work buffer, in no order. */

struct Span {
    uint slice, bit; /* of its line */
    uint start, size;
    uint ordinal;  /* among the spans of that slice; like the size, it is at most WORK_BOUND */
    uint accepted; /* for a tally 0, and later SPAN_TALLY */
};

#define SPAN_QUAD(index) work[batch.spans_at + (index)]
#define SPAN_TALLY(index) SPAN_QUAD(index).w

uvec4 pack_span(Span span)
{
    return uvec4(span.slice * SLICE_SIZE + span.bit, span.start, span.size | span.ordinal << 16,
                 span.accepted);
}

/* All but the last word, which other invocations may be counting in. */
Span load_span(uint index)
{
    uint line = SPAN_QUAD(index).x, sizes = SPAN_QUAD(index).z;
    return Span(line / SLICE_SIZE, line % SLICE_SIZE, SPAN_QUAD(index).y, sizes & 0xFFFF,
                sizes >> 16, 0);
}

/* A line gives all its spans or none: those found before it was given up do not count. */
bool span_counts(uint index)
{
    if (index >= min(SPAN_COUNT, batch.span_capacity))
        return false;
    Span span = load_span(index);
    return has_bit(SELECTED(span.slice), span.bit);
}
