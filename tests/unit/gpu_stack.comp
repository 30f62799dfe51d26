/* Runs a script on the workgroup stack. Each of its steps is an operation, and how many invocations
 * apply it at once. Each of those reports its status and its value. */
#version 450

#include "batch.glsl"
#include "stack.glsl"

void main()
{
    stack_clear();
    for (uint i = 0; i < batch.segment_count; i++) {
        uint place = i * GROUP_SIZE + gl_LocalInvocationIndex;
        uvec4 value = uvec4(place);
        if (gl_LocalInvocationIndex < text[i].y) {
            uint status = stack_apply(text[i].x, value);
            results[place] = uvec4(status, value.x, 0, 0);
        }
        barrier(); /* between phases */
    }
}
