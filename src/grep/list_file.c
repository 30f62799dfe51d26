#include "grep/list_file.h"

#include <unistd.h>

#include "input/reader.h"

bool list_file_read(const char *name, bool decode, struct buffer *text, struct output *output)
{
    struct entry entry = {.kind = strcmp(name, "-") == 0 ? ENTRY_DESCRIPTOR : ENTRY_PATH,
                          .name = memory_copy_text(name, strlen(name)),
                          .descriptor = STDIN_FILENO};
    struct reader_options options = {.chunk_size = READER_CHUNK_SIZE,
                                     .terminator = '\n',
                                     .decompress = decode,
                                     .decode_marks = decode};
    struct error error;
    return reader_read_all(&entry, &options, text, &error) || output_error(output, &error);
}
