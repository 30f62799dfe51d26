/* The second half of dfa_scan: runs a DFA_ANCHORED table from each start in the selected lines.
 *
 * It finds every match, or for a tally the leftmost-longest ones that are not empty. An invocation
 * owns the lines that end in its slice. A line that it cannot finish becomes undecided. */
#version 450

#include "batch.glsl"
#include "table_layout.h"

#include "gather.glsl"
#include "slice.glsl"
#include "table.glsl"
#include "text.glsl"

#include "span.glsl"

/* The whole batch waits for its slowest invocation, so longer lines are better left to the CPU. */
const uint LONGEST_LINE = 4096;

uint list_reserve(uint count)
{
    return atomicAdd(SPAN_COUNT, count);
}

void list_store(uint index, uvec4 entry)
{
    if (index < batch.span_capacity)
        SPAN_QUAD(index) = entry;
}

uint line_bit, line_end; /* the line in hand, and its terminator's offset */
uint start, at, state;   /* the run in hand */
uint longest_end;
uint found = 0;

void add_span(uint end, uint accepted)
{
    gather(pack_span(Span(slice.index, line_bit, start, end - start, found++, accepted)));
}

void begin_run(uint from, uint first_state)
{
    start = at = longest_end = from;
    state = first_state;
}

void begin_line(uint bit)
{
    line_bit = bit;
    line_end = slice.block + bit;
    uint from = line_start(bit);
    begin_run(from, line_end - from <= LONGEST_LINE ? start_of_line() : TABLE_UNBUILT);
}

/* Reads one byte. Returns false when the line is over: given up if the state is TABLE_UNBUILT. */
bool take_step()
{
    /* The step after the terminator leads to TABLE_FINAL, unless the row has not arrived yet. */
    state = next_state(state, byte_at(min(at++, line_end)));
    if (state == TABLE_UNBUILT)
        return false;
    uint accepted = accept_entry(state);
    if (accepted != 0) {
        longest_end = at - (accepted & TABLE_LAG_MASK);
        if (TASK == TASK_MATCHES)
            add_span(longest_end, accepted);
    }
    if (state != TABLE_FINAL)
        return true;

    uint point, next = longest_end;
    if (TASK == TASK_TALLY && longest_end > start)
        add_span(longest_end, 0);
    else
        next = start + symbol_size(start, point);
    if (next > line_end)
        return false;
    begin_run(next, start_after(byte_at(next - 1)));
    return true;
}

void main()
{
    load_header();
    stack_clear();
    find_slice();
    load_verdicts();

    uvec4 pending = selected, finished = NO_BITS;
    uint kept = 0;
    bool in_line = false;
    for (uint steps = 0; steps < WORK_BOUND && any_bit(pending); steps++) {
        if (!in_line)
            begin_line(first_bit(pending));
        in_line = take_step();
        if (!in_line) {
            pending &= ~one_bit(line_bit);
            if (state != TABLE_UNBUILT) {
                finished |= one_bit(line_bit);
                kept = found;
            }
            found = kept;
        }
    }
    undecided |= selected & ~finished;
    selected = finished;

    gather_flush();
    store_verdicts(TASK == TASK_MATCHES ? kept : 0);
}
