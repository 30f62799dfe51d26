/* Selects lines with a DFA_LINES table. An invocation owns one slice; see lines.glsl. */
#version 450

#include "batch.glsl"
#include "table_layout.h"

#include "slice.glsl"
#include "table.glsl"
#include "text.glsl"

#include "lines.glsl"

/* Most automata forget within this many bytes, so a run from there reaches the true state. */
const uint WARM_UP = 64;

uint first_state()
{
    return start_of_line();
}

uint advance(uint state, uint at)
{
    return next_state(state, byte_at(at));
}

uint guess_entry_state()
{
    uint at = slice.from - min(slice.from - slice.segment_start, WARM_UP);
    /* Within a line, any state will do as a guess: this is the one after a space. */
    uint state = at == slice.segment_start ? first_state() : start_after(0x20);
    for (; at < slice.from; at++)
        state = byte_at(at) == batch.terminator ? first_state() : advance(state, at);
    return state;
}

void main()
{
    load_header();
    judge_lines();
}
