/* Counts equal spans through an open-addressed table, and reports each distinct one once.
 *
 * An invocation owns one span. A span's id is 1 more than the index of the first equal span to
 * claim a slot. The slot holds that id, so one compare-and-swap publishes the whole string. */
#version 450

#include "batch.glsl"

#include "bits.glsl"
#include "gather.glsl"
#include "text.glsl"

#include "span.glsl"

#define SLOT(index) work[batch.slots_at + (index) / 4][(index) % 4]

const uint NO_ID = 0;

/* Past any of these, the table counts as full for the span. */
const uint LONGEST_SPAN = 1024, PROBE_BOUND = 32, COMPARISON_BOUND = 4096;

shared uint group_ids[GROUP_SIZE], group_counts[GROUP_SIZE];

uint list_reserve(uint count)
{
    return atomicAdd(ENTRY_COUNT, count);
}

void list_store(uint index, uvec4 entry)
{
    if (index < batch.entry_capacity)
        results[batch.entries_at + index] = entry;
}

uint fnv1a(Span span)
{
    uint hash = 2166136261u;
    for (uint i = 0; i < span.size; i++)
        hash = (hash ^ byte_at(span.start + i)) * 16777619u;
    return hash;
}

bool same_bytes(Span a, Span b)
{
    for (uint i = 0; i < a.size; i += 4) {
        uint surplus_bits = 8 * (4 - min(a.size - i, 4));
        if ((word_at(a.start + i) ^ word_at(b.start + i)) << surplus_bits != 0)
            return false;
    }
    return true;
}

uint intern(uint index)
{
    Span span = load_span(index);
    if (span.size > LONGEST_SPAN)
        return NO_ID;
    uint slot_count = 2 * batch.span_capacity, first = fnv1a(span) % slot_count, compared = 0;
    for (uint probe = 0; probe < PROBE_BOUND && compared < COMPARISON_BOUND; probe++) {
        uint slot = (first + probe) % slot_count;
        uint id = atomicCompSwap(SLOT(slot), NO_ID, index + 1);
        if (id == NO_ID)
            return index + 1;
        Span other = load_span(id - 1);
        if (other.size == span.size) {
            if (same_bytes(span, other))
                return id;
            compared += span.size;
        }
    }
    return NO_ID;
}

/* Adding up within the workgroup first keeps a hot key from queueing on one global word. */
void count_spans(uint index)
{
    uint own = gl_LocalInvocationIndex;
    group_ids[own] = NO_ID;
    group_counts[own] = 0;
    barrier(); /* cleared before anyone claims a place */
    if (span_counts(index)) {
        /* A span with no id is reported by itself, and the host merges it. */
        uint id = intern(index);
        id = id == NO_ID ? index + 1 : id;
        uint holder = atomicCompSwap(group_ids[id % GROUP_SIZE], NO_ID, id);
        if (holder == NO_ID || holder == id)
            atomicAdd(group_counts[id % GROUP_SIZE], 1);
        else
            atomicAdd(SPAN_TALLY(id - 1), 1);
    }
    barrier(); /* the workgroup's counts are complete */
    if (group_ids[own] != NO_ID)
        atomicAdd(SPAN_TALLY(group_ids[own] - 1), group_counts[own]);
}

void collect(uint index)
{
    stack_clear();
    if (span_counts(index) && SPAN_TALLY(index) > 0) {
        Span span = load_span(index);
        gather(uvec4(span.start, span.size, SPAN_TALLY(index), 0));
    }
    gather_flush();
}

void main()
{
    uint index = gl_GlobalInvocationID.x;
    if (batch.pass == PASS_INTERN)
        count_spans(index);
    else if (batch.pass == PASS_COLLECT)
        collect(index);
    else if (index < batch.span_capacity / 2)
        work[batch.slots_at + index] = uvec4(NO_ID);
}
