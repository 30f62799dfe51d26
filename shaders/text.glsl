/* Reading the batch's bytes and characters. */

/* Neighbouring invocations read far apart, which makes every load costly. Keep the last one. */
uint loaded_index = OFFSET_ABSENT;
uvec4 loaded;

uint byte_at(uint at)
{
    if (at / 16 != loaded_index) {
        loaded_index = at / 16;
        loaded = text[loaded_index];
    }
    uvec2 pair = (at & 8) != 0 ? loaded.zw : loaded.xy;
    return bitfieldExtract((at & 4) != 0 ? pair.y : pair.x, int(at % 4 * 8), 8);
}

/* The four bytes from AT on, the first lowest. The text is followed by the segments, so this stays
 * within the buffer. */
uint word_at(uint at)
{
    uint first = at / 4, second = first + 1, shift = at % 4 * 8;
    return text[first / 4][first % 4] >> shift | text[second / 4][second % 4] << 1 << (31 - shift);
}

/* The size of the UTF-8 character that starts the bytes of WORD, or 0 if it is ill-formed. A
 * terminator is no continuation byte, so what follows one never matters. */
uint utf8_decode(uint word, out uint point)
{
    uvec4 bytes = uvec4(word, word >> 8, word >> 16, word >> 24) & 0xFF;
    uint size = bytes.x < 0x80 ? 1 : bytes.x < 0xE0 ? 2 : bytes.x < 0xF0 ? 3 : 4;
    point = bytes.x;
    if (size == 1)
        return 1;
    uvec3 tail = bytes.yzw & 0x3F;
    uint lead = bytes.x & (0x7Fu >> size);
    point = (lead << 18 | tail.x << 12 | tail.y << 6 | tail.z) >> (6 * (4 - size));
    bool continued = ((word ^ 0x80808000) & 0xC0C0C000 & (0xFFFFFFFFu >> (8 * (4 - size)))) == 0;
    uint lowest = size == 2 ? 0x80 : size == 3 ? 0x800 : 0x10000;
    bool scalar = point >= lowest && point <= 0x10FFFF && (point < 0xD800 || point > 0xDFFF);
    return bytes.x >= 0xC0 && bytes.x < 0xF8 && continued && scalar ? size : 0;
}

/* Whether AT is past the first byte of a character that starts at FLOOR or later. */
bool inside_character(uint at, uint floor)
{
    if ((byte_at(at) & 0xC0) != 0x80)
        return false;
    uint point;
    return at - floor >= 1 && utf8_decode(word_at(at - 1), point) > 1 ||
           at - floor >= 2 && utf8_decode(word_at(at - 2), point) > 2 ||
           at - floor >= 3 && utf8_decode(word_at(at - 3), point) > 3;
}
