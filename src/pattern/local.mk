libengine_a_SOURCES += \
	src/pattern/alphabet.c src/pattern/alphabet.h \
	src/pattern/parse.c src/pattern/parse.h \
	src/pattern/parse_bracket.c \
	src/pattern/parse_glob.c \
	src/pattern/parse_perl.c \
	src/pattern/parse_posix.c \
	src/pattern/parser.c src/pattern/parser.h \
	src/pattern/perl.h src/pattern/perl_compile.c src/pattern/perl_lexer.c \
	src/pattern/perl_set.c src/pattern/perl_set.h \
	src/pattern/set.c src/pattern/set.h src/pattern/set_draft.h \
	src/pattern/tree.c src/pattern/tree.h
check_PROGRAMS += tests/unit/syntax
TESTS += tests/unit/syntax tests/cli/regex-context.sh
EXTRA_DIST += tests/unit/marking.h tests/cli/regex-context.sh

# Automata and their tables.
libengine_a_SOURCES += shaders/table_layout.h \
	src/pattern/aho_corasick.c src/pattern/aho_corasick.h \
	src/pattern/automaton.c src/pattern/automaton.h \
	src/pattern/bit_walker.c src/pattern/bit_walker.h \
	src/pattern/byte_classes.c src/pattern/byte_classes.h \
	src/pattern/byte_set.c src/pattern/byte_set.h \
	src/pattern/dfa.c src/pattern/dfa.h \
	src/pattern/literals.c src/pattern/literals.h \
	src/pattern/needles.c src/pattern/needles.h \
	src/pattern/nfa.c src/pattern/nfa.h \
	src/pattern/runs.c src/pattern/runs.h \
	src/pattern/spelling.c src/pattern/spelling.h \
	src/pattern/subset.c src/pattern/subset.h \
	src/pattern/trie.c src/pattern/trie.h \
	src/pattern/walker.c src/pattern/walker.h
