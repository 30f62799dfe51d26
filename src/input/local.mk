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
