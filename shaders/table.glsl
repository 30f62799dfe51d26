/* Reading a transition and accept table. */

shared uint header[HEADER_SIZE];

/* All invocations call this before the rest. */
void load_header()
{
    for (uint i = gl_LocalInvocationIndex; i < HEADER_SIZE; i += GROUP_SIZE)
        header[i] = table[i];
    barrier(); /* each invocation reads what the others loaded */
}

uint next_state(uint state, uint byte)
{
    return table[HEADER_SIZE + state + (header[byte] & HEADER_COLUMN_MASK)];
}

uint accept_entry(uint state)
{
    return table[HEADER_SIZE + state];
}

uint start_of_line()
{
    return header[HEADER_STARTS];
}

/* TABLE_UNBUILT if that depends on more than the byte. */
uint start_after(uint byte)
{
    return header[HEADER_STARTS + (header[byte] >> HEADER_START_SHIFT)];
}
