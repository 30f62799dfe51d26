# What finds secrets in bytes.
SECRET_RULES = patterns/secrets/generic.txt patterns/secrets/nearby.txt \
	patterns/secrets/regexes.txt patterns/secrets/tokens.txt
BUILT_SOURCES += $(SECRET_RULES:.txt=.inc)
EXTRA_DIST += $(SECRET_RULES) patterns/secrets/README.md
noinst_LIBRARIES += libdetect.a
libdetect_a_SOURCES = \
	src/secrets/allowlist.c src/secrets/allowlist.h \
	src/secrets/ascii.c src/secrets/ascii.h \
	src/secrets/assignment.c \
	src/secrets/builtin.c \
	src/secrets/detect.c src/secrets/detect.h \
	src/secrets/encoded.c \
	src/secrets/keywords.c src/secrets/keywords.h \
	src/secrets/name.c src/secrets/name.h \
	src/secrets/nearby.c \
	src/secrets/noise.c src/secrets/noise.h \
	src/secrets/prepare.c \
	src/secrets/regex.c src/secrets/regex.h \
	src/secrets/rules.c src/secrets/rules.h src/secrets/rule.h \
	src/secrets/search.c src/secrets/search.h \
	src/secrets/shape.c src/secrets/shape.h \
	src/secrets/team.c
DETECT_LIBS = libdetect.a $(SECRETS_LIBS) -lm

check_PROGRAMS += tests/unit/secret_rules tests/unit/secret_detect
TESTS += tests/unit/secret_rules tests/unit/secret_detect
SECRET_TEST_SUPPORT = tests/unit/secret_support.c tests/unit/secret_support.h
tests_unit_secret_rules_SOURCES = tests/unit/secret_rules.c $(SECRET_TEST_SUPPORT)
tests_unit_secret_rules_LDADD = $(DETECT_LIBS) $(LDADD)
tests_unit_secret_detect_SOURCES = tests/unit/secret_detect.c $(SECRET_TEST_SUPPORT)
tests_unit_secret_detect_LDADD = $(DETECT_LIBS) $(LDADD)
