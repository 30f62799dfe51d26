#include "pattern/syntax/perl_engine.h"

#include <stdlib.h>

#include "base/memory.h"
#include "pattern/syntax/parse.h"

enum {
    STACK_FIRST = 32 << 10, /* what the JIT takes from the thread's own stack */
    STACK_GROWTH = 32,
};

static void *allocate(size_t size, void *unused)
{
    (void)unused;
    return memory_allocate(size, 1);
}

static void release(void *block, void *unused)
{
    (void)unused;
    free(block);
}

/* What is made from this copies the allocator, so none of those calls can return NULL. */
static pcre2_general_context *open_memory(void)
{
    return pcre2_general_context_create(allocate, release, NULL);
}

bool perl_engine_error(struct error *error, int status)
{
    pcre2_get_error_message(status, (PCRE2_UCHAR *)error->message, sizeof error->message);
    return false;
}

static size_t find_text(struct span text, size_t from, const char *part)
{
    const uint8_t *found =
        from < text.size ? memmem(text.data + from, text.size - from, part, strlen(part)) : NULL;
    return found ? (size_t)(found - text.data) : text.size;
}

static bool holds_text(struct span text, size_t from, const char *part)
{
    return find_text(text, from, part) < text.size;
}

/* Before 10.43, the JIT skips an open-ended repeat wherever one has already failed further on.
 * That loses matches inside an atomic group, and after alternatives of unequal length: `(a|)b*a`.
 * The text is not parsed, since a false alarm costs only time. */
static bool misleads_early_failure(struct span text)
{
    size_t at = find_text(text, find_text(text, find_text(text, 0, "("), "|"), ")");
    if (holds_text(text, 0, "(?>") || holds_text(text, 0, "(*atomic"))
        at = 0;
    return holds_text(text, at, "*") || holds_text(text, at, "+") || holds_text(text, at, ",}");
}

/* Before 10.45, a first character that a look-ahead gives is taken to come before the last
 * required one, though it may be that very one: `(?=a)b?a`. */
static bool misleads_first_character(struct span text, const pcre2_code *code)
{
    uint32_t first = 0, last = 0, has_last = 0;
    pcre2_pattern_info(code, PCRE2_INFO_FIRSTCODEUNIT, &first);
    pcre2_pattern_info(code, PCRE2_INFO_LASTCODEUNIT, &last);
    pcre2_pattern_info(code, PCRE2_INFO_LASTCODETYPE, &has_last);
    return has_last && (first | 0x20) == (last | 0x20) &&
           (holds_text(text, 0, "(?=") || holds_text(text, 0, "(?*") || holds_text(text, 0, "(*"));
}

static pcre2_code *compile_soundly(struct span text, uint32_t flags, int *status, size_t *at,
                                   pcre2_compile_context *context)
{
    if (PCRE2_MINOR < 43 && misleads_early_failure(text))
        flags |= PCRE2_NO_START_OPTIMIZE;
    PCRE2_SPTR source = text.size ? text.data : (PCRE2_SPTR) "";
    pcre2_code *code = pcre2_compile(source, text.size, flags, status, at, context);
    if (!code || PCRE2_MINOR >= 45 || !misleads_first_character(text, code))
        return code;
    pcre2_code_free(code);
    return pcre2_compile(source, text.size, flags | PCRE2_NO_START_OPTIMIZE, status, at, context);
}

pcre2_code *perl_engine_compile(struct span text, uint32_t flags, bool locale, size_t *at,
                                struct error *error)
{
    pcre2_general_context *memory = open_memory();
    pcre2_compile_context *context = pcre2_compile_context_create(memory);
    pcre2_set_newline(context, PCRE2_NEWLINE_LF);
    pcre2_set_parens_nest_limit(context, PATTERN_DEPTH_LIMIT);
    const uint8_t *tables = locale ? pcre2_maketables(memory) : NULL;
    if (tables)
        pcre2_set_character_tables(context, tables);
    /* A surrogate stands for an ill-formed byte: see PERL_ILL_FORMED. */
    if ((flags & PCRE2_UTF) && !(flags & PCRE2_MATCH_INVALID_UTF))
        pcre2_set_compile_extra_options(context, PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);

    int status = 0;
    pcre2_code *code = compile_soundly(text, flags, &status, at, context);
    if (!code) {
        perl_engine_error(error, status);
    } else if (tables) {
        pcre2_code *borrower = code;
        code = pcre2_code_copy_with_tables(borrower);
        pcre2_code_free(borrower);
    }
    pcre2_maketables_free(memory, tables);
    pcre2_compile_context_free(context);
    pcre2_general_context_free(memory);
    return code;
}

void perl_engine_accelerate(pcre2_code *code)
{
    (void)pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
}

void perl_engine_accelerate_partial(pcre2_code *code)
{
#ifdef __aarch64__
    /* Where the rest of the text lacks the pattern's first character, the JIT for partial matches
     * moves on by one and searches it all again (10.42 and 10.46 do). The interpreter is linear. */
    uint32_t first_type = 0;
    pcre2_pattern_info(code, PCRE2_INFO_FIRSTCODETYPE, &first_type);
    if (first_type == 1)
        return;
#endif
    (void)pcre2_jit_compile(code, PCRE2_JIT_PARTIAL_HARD);
}

uint32_t perl_engine_group_count(const pcre2_code *code)
{
    uint32_t count = 0;
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &count);
    return count;
}

void perl_engine_open(struct perl_engine *engine, size_t stack_limit)
{
    pcre2_general_context *memory = open_memory();
    *engine = (struct perl_engine){.context = pcre2_match_context_create(memory),
                                   .stack_size = STACK_FIRST,
                                   .stack_limit = stack_limit};
    pcre2_general_context_free(memory);
    perl_engine_reserve(engine, 0);
}

void perl_engine_close(struct perl_engine *engine)
{
    pcre2_match_data_free(engine->data);
    pcre2_match_context_free(engine->context);
    pcre2_jit_stack_free(engine->stack);
}

void perl_engine_reserve(struct perl_engine *engine, uint32_t group_count)
{
    if (engine->data && group_count <= engine->group_count)
        return;
    pcre2_general_context *memory = open_memory();
    pcre2_match_data_free(engine->data);
    engine->data = pcre2_match_data_create(group_count + 1, memory);
    engine->offsets = pcre2_get_ovector_pointer(engine->data);
    engine->group_count = group_count;
    pcre2_general_context_free(memory);
}

static bool grow_stack(struct perl_engine *engine)
{
    if (engine->stack_size >= engine->stack_limit)
        return false;
    size_t size = size_min(engine->stack_size * STACK_GROWTH, engine->stack_limit);
    pcre2_jit_stack *stack = pcre2_jit_stack_create(STACK_FIRST, size, NULL);
    if (!stack)
        return false;
    pcre2_jit_stack_free(engine->stack);
    pcre2_jit_stack_assign(engine->context, NULL, stack);
    engine->stack = stack;
    engine->stack_size = size;
    return true;
}

int perl_engine_match(struct perl_engine *engine, const pcre2_code *code, struct span text,
                      size_t from, uint32_t flags)
{
    int status = 0;
    do
        status =
            pcre2_match(code, text.data, text.size, from, flags, engine->data, engine->context);
    while (status == PCRE2_ERROR_JIT_STACKLIMIT && grow_stack(engine));
    return status;
}
