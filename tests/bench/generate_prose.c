#include "tests/bench/generate.h"

#include "base/hash.h"
#include "base/utf8.h"

enum { RANK_BITS = 15, NAME_ODDS = 4000, NAME_COUNT = 5 };
enum { CYRILLIC_A = 0x430, CYRILLIC_COUNT = 32, HAN_FIRST = 0x4E00, HAN_COUNT = 3000 };

static const char *const names[][NAME_COUNT] = {
    [SCRIPT_LATIN] = {"Sherlock Holmes", "John Watson", "Irene Adler", "Inspector Lestrade",
                      "Professor Moriarty"},
    [SCRIPT_CYRILLIC] = {"Шерлок Холмс", "Джон Уотсон", "Ирен Адлер", "инспектор Лестрейд",
                         "профессор Мориарти"},
    [SCRIPT_HAN] = {"夏洛克·福尔摩斯", "约翰华生", "阿德勒", "雷斯垂德", "莫里亚蒂教授"},
};

static const char commonest[] = "the of and to a in that it is was he for you on with as his at be "
                                "this had not are but from or have an they which one";

struct prose_maker {
    struct line_maker maker;
    enum script script;
    struct span words[1 << RANK_BITS], capitalized[1 << RANK_BITS];
};

static struct span spell(struct span word, enum script script, bool capital)
{
    struct buffer text = {0};
    uint64_t state = hash_bytes(word);
    for (size_t i = 0; i < word.size; i += script == SCRIPT_HAN ? 4 : 1) {
        uint32_t point = word.data[i];
        if (script == SCRIPT_CYRILLIC)
            point = CYRILLIC_A + point * 7 % CYRILLIC_COUNT;
        if (script == SCRIPT_HAN)
            point = HAN_FIRST + (uint32_t)random_index(&state, HAN_COUNT) * 6;
        else if (capital && i == 0)
            point -= 'a' - 'A'; /* the same distance in Cyrillic */
        text.size += utf8_encode(point, buffer_reserve(&text, UTF8_LONGEST));
    }
    return buffer_span(&text);
}

static void append_line(const struct line_maker *maker, uint64_t *state, struct buffer *text)
{
    const struct prose_maker *prose = (const struct prose_maker *)maker;
    bool is_han = prose->script == SCRIPT_HAN;
    for (size_t i = 0, count = 3 + random_index(state, 12); i < count; i++) {
        if (i > 0 && random_index(state, 10) == 0)
            buffer_append(text, span_of(is_han ? "，" : ","));
        if (i > 0 && !is_han)
            buffer_append_byte(text, ' ');
        /* Each doubling of the rank is as likely as the next. */
        size_t octave = (size_t)1 << random_index(state, RANK_BITS);
        size_t rank = octave - 1 + random_index(state, octave);
        if (random_index(state, NAME_ODDS) == 0)
            buffer_append(text, span_of(names[prose->script][random_index(state, NAME_COUNT)]));
        else
            buffer_append(text, i ? prose->words[rank] : prose->capitalized[rank]);
    }
    buffer_append(text, span_of(is_han ? "。" : "."));
}

const struct line_maker *prose_maker_create(const line_list *words, enum script script)
{
    struct prose_maker *prose = memory_allocate(1, sizeof *prose);
    prose->maker.append = append_line;
    prose->script = script;
    struct span common = span_of(commonest), word;
    for (size_t rank = 0; rank < COUNT_OF(prose->words); rank++) {
        if (!span_split(&common, ' ', &word))
            word = words->items[rank % words->count];
        prose->words[rank] = spell(word, script, false);
        prose->capitalized[rank] = spell(word, script, true);
    }
    return &prose->maker;
}
