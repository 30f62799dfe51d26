/* Settles undecided lines against globs, by star backtracking. The twin of src/cpu/glob.c.
 *
 * The table binding holds the program. An invocation owns the lines that end in its slice. What it
 * cannot judge, or has no steps left for, stays undecided. */
#version 450

#include "batch.glsl"
#include "glob_layout.h"

#include "slice.glsl"
#include "text.glsl"

/* A batch waits for its slowest invocation, so a longer line is better left to the CPU. */
const uint LONGEST_LINE = 512;

const uint NO = 0, YES = 1, UNKNOWN = 2, RUNNING = 3;
const uint NO_STAR = 0; /* that step is always a GLOB_BEGIN */

uint line_from, line_end;
uint step_index, at;
uint star, star_end; /* the last star's step, and the end of what it has taken */
uint next_glob;
bool doubtful; /* a glob that was given up might have matched */

uint read_symbol(uint from, out uint symbol)
{
    uint byte = byte_at(from);
    symbol = byte == 0x0D && batch.crlf != 0 && from + 1 == line_end ? GLOB_FINAL_CR : byte;
    if (byte < 0x80 || batch.utf8 == 0)
        return 1;
    uint size = utf8_decode(word_at(from), symbol);
    if (size == 0)
        symbol = GLOB_ILL_FORMED + byte;
    return max(size, 1);
}

uint set_bit(uint set, uint bit)
{
    return table[set + bit / 32] >> (bit % 32) & 1;
}

uint takes(uint instruction, uint symbol)
{
    uint operand = instruction >> GLOB_KIND_BITS;
    if ((instruction & GLOB_KIND_MASK) == GLOB_SYMBOL)
        return uint(operand == (symbol == GLOB_FINAL_CR ? 0x0D : symbol));
    if (symbol < GLOB_NARROW)
        return set_bit(operand, symbol);
    if (symbol >= GLOB_ILL_FORMED)
        return set_bit(operand, GLOB_NARROW + symbol - GLOB_ILL_FORMED);
    return set_bit(operand, GLOB_BIT_WIDE_UNKNOWN) != 0 ? UNKNOWN : set_bit(operand, GLOB_BIT_WIDE);
}

void give_up_glob(bool doubt)
{
    doubtful = doubtful || doubt;
    step_index = next_glob;
}

/* Lets the last star take one more symbol. Earlier stars need never take more, unless this one is
 * barred from a symbol within the line. */
void backtrack()
{
    if (star == NO_STAR || star_end == line_end) {
        give_up_glob(false);
        return;
    }
    uint symbol;
    star_end += read_symbol(star_end, symbol);
    at = star_end;
    step_index = star + 1;
    if (takes(table[star], symbol) != YES)
        give_up_glob(symbol != GLOB_FINAL_CR);
}

uint take_step()
{
    uint instruction = table[step_index++];
    uint kind = instruction & GLOB_KIND_MASK, operand = instruction >> GLOB_KIND_BITS;
    if (kind == GLOB_STOP)
        return doubtful ? UNKNOWN : NO;
    if (kind == GLOB_BEGIN) {
        next_glob = operand;
        at = line_from;
        star = NO_STAR;
        return RUNNING;
    }
    if (kind == GLOB_STAR) {
        star = step_index - 1;
        star_end = at;
        return RUNNING;
    }
    uint symbol = 0, size = at < line_end ? read_symbol(at, symbol) : 0;
    if (kind == GLOB_ACCEPT && (operand == 0 || size == 0 || symbol == GLOB_FINAL_CR))
        return YES;
    uint taken = kind == GLOB_ACCEPT || size == 0 ? NO : takes(instruction, symbol);
    at += size;
    if (taken == UNKNOWN)
        give_up_glob(true);
    else if (taken == NO)
        backtrack();
    return RUNNING;
}

void main()
{
    find_slice();
    load_verdicts();

    uvec4 pending = undecided;
    uint bit = 0, answer = NO;
    for (uint steps = 0; steps < WORK_BOUND && any_bit(pending); steps++) {
        if (answer != RUNNING) {
            bit = first_bit(pending);
            line_from = line_start(bit);
            line_end = slice.block + bit;
            step_index = 0;
            doubtful = false;
        }
        answer = line_end - line_from <= LONGEST_LINE ? take_step() : UNKNOWN;
        if (answer != RUNNING)
            pending &= ~one_bit(bit);
        if (answer == YES || answer == NO)
            undecided &= ~one_bit(bit);
        if (answer == YES)
            selected |= one_bit(bit);
    }
    store_verdicts(0);
}
