/* The operations and answers of the workgroup stack, shared by C and GLSL. See stack.glsl. */
#ifndef VKGREP_STACK_LAYOUT_H
#define VKGREP_STACK_LAYOUT_H

#define STACK_CAPACITY 256U

#define STACK_PUSH 0U
#define STACK_POP 1U
#define STACK_PEEK 2U
#define STACK_LENGTH 3U
#define STACK_IS_EMPTY 4U

#define STACK_OK 0U
#define STACK_OVERFLOW 1U
#define STACK_UNDERFLOW 2U
#define STACK_UNKNOWN_OPERATION 3U

#endif
