/* Sets of 128 bits, one for each byte of a slice. */

const uvec4 NO_BITS = uvec4(0);

bool any_bit(uvec4 bits)
{
    return bits != NO_BITS;
}

uvec4 one_bit(uint bit)
{
    return uvec4(equal(uvec4(bit / 32), uvec4(0, 1, 2, 3))) << (bit % 32);
}

bool has_bit(uvec4 bits, uint bit)
{
    return any_bit(bits & one_bit(bit));
}

uvec4 bits_below(uvec4 bits, uint bit)
{
    return bits & (one_bit(bit) - uvec4(greaterThanEqual(uvec4(bit / 32), uvec4(0, 1, 2, 3))));
}

uint count_bits(uvec4 bits)
{
    ivec4 counts = bitCount(bits);
    return uint(counts.x + counts.y + counts.z + counts.w);
}

/* These two mean nothing if BITS is empty. */
uint first_bit(uvec4 bits)
{
    ivec4 found = findLSB(bits) + ivec4(0, 32, 64, 96);
    return uint(bits.x != 0 ? found.x : bits.y != 0 ? found.y : bits.z != 0 ? found.z : found.w);
}

uint last_bit(uvec4 bits)
{
    ivec4 found = findMSB(bits) + ivec4(0, 32, 64, 96);
    return uint(bits.w != 0 ? found.w : bits.z != 0 ? found.z : bits.y != 0 ? found.y : found.x);
}
