bin_PROGRAMS += vkgrep
vkgrep_LDADD = $(ENGINE_LIBS)
vkgrep_SOURCES = \
	src/grep/body.c src/grep/body.h \
	src/grep/colors.c src/grep/colors.h \
	src/grep/decimal.c src/grep/decimal.h \
	src/grep/digest.c src/grep/digest.h \
	src/grep/format.c src/grep/format.h \
	src/grep/interrupt.c src/grep/interrupt.h \
	src/grep/json.c src/grep/json.h \
	src/grep/list_file.c src/grep/list_file.h \
	src/grep/listings.c src/grep/listings.h \
	src/grep/main.c \
	src/grep/operands.c src/grep/operands.h \
	src/grep/option_table.c src/grep/option_table.h \
	src/grep/output.c src/grep/output.h \
	src/grep/padded.h \
	src/grep/patterns.c src/grep/patterns.h \
	src/grep/printer.c src/grep/printer.h \
	src/grep/progress.c src/grep/progress.h \
	src/grep/ranking.c src/grep/ranking.h \
	src/grep/report.c src/grep/report.h \
	src/grep/request.h \
	src/grep/request_read.c \
	src/grep/request_resolve.c \
	src/grep/search.c src/grep/search.h \
	src/grep/sequence.c src/grep/sequence.h \
	src/grep/settings.h \
	src/grep/tally.c src/grep/tally.h \
	src/grep/text.c src/grep/text.h

dist_man_MANS += man/vkgrep.1
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
fishcompletiondir = $(datadir)/fish/vendor_completions.d
dist_bashcompletion_DATA = completions/vkgrep
dist_zshcompletion_DATA = completions/_vkgrep
dist_fishcompletion_DATA = completions/vkgrep.fish

check_PROGRAMS += tests/unit/decimal tests/unit/ranking
tests_unit_decimal_SOURCES = tests/unit/decimal.c src/grep/decimal.c
tests_unit_ranking_SOURCES = tests/unit/ranking.c src/grep/ranking.c
GREP_TESTS = \
	tests/cli/grep-limits.sh \
	tests/cli/grep-manual.sh \
	tests/cli/grep-options.sh \
	tests/cli/grep-peers.sh \
	tests/cli/grep-questions.sh \
	tests/cli/grep-random.sh \
	tests/cli/grep-terminal.sh
TESTS += tests/unit/decimal tests/unit/ranking $(GREP_TESTS)
THREADED_TESTS += tests/unit/ranking tests/cli/grep-questions.sh tests/cli/grep-random.sh
EXTRA_DIST += $(GREP_TESTS) tests/cli/manual.sh docs/logs.md docs/migrating.md

libengine_a_SOURCES += \
	src/grep/indicators.c src/grep/indicators.h \
	src/grep/indicators_filter.c \
	src/grep/indicators_matcher.c \
	src/grep/indicators_spelling.c src/grep/indicators_spelling.h \
	src/grep/indicators_table.h \
	src/grep/presets.c src/grep/presets.h
BUILT_SOURCES += patterns/presets.inc
EXTRA_DIST += patterns/presets.txt
check_PROGRAMS += tests/unit/indicators
TESTS += tests/unit/indicators
