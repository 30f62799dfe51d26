libengine_a_SOURCES += \
	src/input/bundle.c src/input/bundle.h \
	src/input/chunk.c src/input/chunk.h \
	src/input/codec.c src/input/codec.h \
	src/input/decode.c src/input/decode.h \
	src/input/file.c src/input/file.h \
	src/input/format.c src/input/format.h \
	src/input/ranges.c src/input/ranges.h \
	src/input/reader.c src/input/reader.h \
	src/input/splitter.c src/input/splitter.h \
	src/input/stream.c src/input/stream.h \
	src/input/text.c src/input/text.h \
	src/input/unpack.c src/input/unpack.h \
	src/input/entry.h

check_PROGRAMS += tests/unit/reader tests/unit/unpack
TESTS += tests/unit/reader tests/unit/unpack
tests_unit_reader_SOURCES = tests/unit/reader.c tests/unit/reading.c tests/unit/reading.h
tests_unit_unpack_SOURCES = tests/unit/unpack.c tests/unit/reading.c tests/unit/reading.h
tests_unit_unpack_LDADD = $(LDADD) $(ARCHIVE_LIBS)

# The walk, and what it leaves out.
libengine_a_SOURCES += \
	src/input/folder.c src/input/folder.h \
	src/input/git_config.c src/input/git_config.h \
	src/input/git_index.c src/input/git_index.h \
	src/input/gitignore.c src/input/gitignore.h \
	src/input/glob_list.c src/input/glob_list.h \
	src/input/path_filter.c src/input/path_filter.h \
	src/input/small_file.c src/input/small_file.h \
	src/input/walk.c src/input/walk.h
BUILT_SOURCES += patterns/types.inc
EXTRA_DIST += patterns/types.txt tests/cli/gitignore.sh tests/cli/path_filters.sh
check_PROGRAMS += tests/unit/walk
TESTS += tests/unit/walk tests/cli/gitignore.sh tests/cli/path_filters.sh
THREADED_TESTS += tests/unit/walk

reader_cli_tests = tests/cli/archives.sh tests/cli/host-faults.sh tests/cli/input-formats.sh \
	tests/cli/live-pipes.sh
TESTS += $(reader_cli_tests)
EXTRA_DIST += $(reader_cli_tests)

# A library to preload. It is built without sanitizers, whose own start-up it precedes.
check_PROGRAMS += tests/faults/shim.so
tests_faults_shim_so_SOURCES = tests/faults/shim.c
tests_faults_shim_so_CFLAGS = -std=c11 -fPIC $(WARNINGS)
tests_faults_shim_so_LDFLAGS = -shared
tests_faults_shim_so_LDADD =
