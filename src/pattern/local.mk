libengine_a_SOURCES += \
	src/pattern/alphabet.c src/pattern/alphabet.h \
	src/pattern/parse.c src/pattern/parse.h \
	src/pattern/parse_bracket.c \
	src/pattern/parse_glob.c \
	src/pattern/parse_perl.c \
	src/pattern/parse_posix.c \
	src/pattern/parser.c src/pattern/parser.h \
	src/pattern/set.c src/pattern/set.h src/pattern/set_draft.h \
	src/pattern/tree.c src/pattern/tree.h
