/* Appends quads to a global list through the workgroup stack, with one global atomic a workgroup.
 * Call stack_clear first. */

#include "stack.glsl"

/* The kernel supplies the list. Its count keeps rising past its capacity, which tells the host how
 * large a list to try again with. */
uint list_reserve(uint count);
void list_store(uint index, uvec4 entry);

shared uint gathered_at;

void gather(uvec4 entry)
{
    if (stack_push(entry) == STACK_OVERFLOW)
        list_store(list_reserve(1), entry);
}

/* All invocations call this last. */
void gather_flush()
{
    barrier(); /* all pushes are done */
    uint count = uint(stack_length);
    if (gl_LocalInvocationIndex == 0 && count > 0)
        gathered_at = list_reserve(count);
    barrier(); /* the place is known, and everyone has read the length before it falls */
    uvec4 entry = uvec4(0);
    for (uint i = gl_LocalInvocationIndex; i < count; i += GROUP_SIZE)
        if (stack_pop(entry) == STACK_OK)
            list_store(gathered_at + i, entry);
}
