/* A workgroup's stack of quads, in shared memory.
 *
 * Any number of invocations may push at once, or pop at once, or look. A barrier must lie between
 * two of those phases: within one, the length moves one way, so no invocation waits for another. */

#include "stack_layout.h"

shared uvec4 stack_entries[STACK_CAPACITY];
shared int stack_length;

/* All invocations call this first. */
void stack_clear()
{
    if (gl_LocalInvocationIndex == 0)
        stack_length = 0;
    barrier(); /* cleared before anyone pushes */
}

uint stack_push(uvec4 entry)
{
    int index = atomicAdd(stack_length, 1);
    if (index >= int(STACK_CAPACITY)) {
        atomicAdd(stack_length, -1);
        return STACK_OVERFLOW;
    }
    stack_entries[index] = entry;
    return STACK_OK;
}

uint stack_pop(inout uvec4 entry)
{
    int index = atomicAdd(stack_length, -1) - 1;
    if (index < 0) {
        atomicAdd(stack_length, 1);
        return STACK_UNDERFLOW;
    }
    entry = stack_entries[index];
    return STACK_OK;
}

uint stack_peek(inout uvec4 entry)
{
    if (stack_length == 0)
        return STACK_UNDERFLOW;
    entry = stack_entries[stack_length - 1];
    return STACK_OK;
}

/* Runs any operation. VALUE is its operand or its result, and stays as it is after a failure. */
uint stack_apply(uint operation, inout uvec4 value)
{
    switch (operation) {
    case STACK_PUSH:
        return stack_push(value);
    case STACK_POP:
        return stack_pop(value);
    case STACK_PEEK:
        return stack_peek(value);
    case STACK_LENGTH:
        value = uvec4(stack_length);
        return STACK_OK;
    case STACK_IS_EMPTY:
        value = uvec4(stack_length == 0);
        return STACK_OK;
    }
    return STACK_UNKNOWN_OPERATION;
}
