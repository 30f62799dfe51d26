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
	src/secrets/decoding.c src/secrets/decoding.h \
	src/secrets/detect.c src/secrets/detect.h \
	src/secrets/encoded.c \
	src/secrets/encoding.h \
	src/secrets/escaped.c \
	src/secrets/keywords.c src/secrets/keywords.h \
	src/secrets/name.c src/secrets/name.h \
	src/secrets/nearby.c \
	src/secrets/noise.c src/secrets/noise.h \
	src/secrets/prepare.c \
	src/secrets/regex.c src/secrets/regex.h \
	src/secrets/rules.c src/secrets/rules.h src/secrets/rule.h \
	src/secrets/search.c src/secrets/search.h \
	src/secrets/shape.c src/secrets/shape.h \
	src/secrets/team.c \
	src/secrets/wide.c
DETECT_LIBS = libdetect.a $(SECRETS_LIBS) -lm

check_PROGRAMS += tests/unit/secret_rules tests/unit/secret_detect
TESTS += tests/unit/secret_rules tests/unit/secret_detect
SECRET_TEST_SUPPORT = tests/unit/secret_support.c tests/unit/secret_support.h
tests_unit_secret_rules_SOURCES = tests/unit/secret_rules.c $(SECRET_TEST_SUPPORT)
tests_unit_secret_rules_LDADD = $(DETECT_LIBS) $(LDADD)
tests_unit_secret_detect_SOURCES = tests/unit/secret_detect.c $(SECRET_TEST_SUPPORT)
tests_unit_secret_detect_LDADD = $(DETECT_LIBS) $(LDADD)

# The program around it. Only main stays out of the library, which the fuzzers link too.
noinst_LIBRARIES += libsecrets.a
libsecrets_a_SOURCES = \
	src/secrets/arguments.c src/secrets/arguments.h \
	src/secrets/baseline.c src/secrets/baseline.h \
	src/secrets/changes.c src/secrets/changes.h \
	src/secrets/companions.c src/secrets/companions.h \
	src/secrets/config.c src/secrets/config.h \
	src/secrets/differ.c src/secrets/differ.h \
	src/secrets/files.c src/secrets/files.h \
	src/secrets/finding.c src/secrets/finding.h \
	src/secrets/fingerprints.c src/secrets/fingerprints.h \
	src/secrets/git.c src/secrets/git.h \
	src/secrets/history.c src/secrets/history.h \
	src/secrets/hook.c src/secrets/hook.h \
	src/secrets/hunt.c src/secrets/hunt.h \
	src/secrets/ignored.c src/secrets/ignored.h \
	src/secrets/job.c src/secrets/job.h \
	src/secrets/outcome.c src/secrets/outcome.h \
	src/secrets/plumbing.c src/secrets/plumbing.h \
	src/secrets/project.c src/secrets/project.h \
	src/secrets/report.c src/secrets/report.h \
	src/secrets/report_json.c src/secrets/report_json.h \
	src/secrets/shelf.c src/secrets/shelf.h \
	src/secrets/staged.c src/secrets/staged.h \
	src/secrets/store.c src/secrets/store.h \
	src/secrets/toml.cpp src/secrets/toml.h

bin_PROGRAMS += vkgrep-secrets
vkgrep_secrets_SOURCES = src/secrets/main.c
vkgrep_secrets_LDADD = libsecrets.a $(DETECT_LIBS) $(ENGINE_LIBS)
vkgrep_secrets_LINK = $(CXXLINK) -static-libstdc++ -static-libgcc

dist_man_MANS += man/vkgrep-secrets.1
dist_bashcompletion_DATA += completions/vkgrep-secrets
dist_zshcompletion_DATA += completions/_vkgrep-secrets
dist_fishcompletion_DATA += completions/vkgrep-secrets.fish

SECRETS_TESTS = \
	tests/cli/secrets-faults.sh \
	tests/cli/secrets-files.sh \
	tests/cli/secrets-history.sh \
	tests/cli/secrets-manual.sh \
	tests/cli/secrets-random.sh \
	tests/cli/secrets-settings.sh \
	tests/cli/secrets-staged.sh
TESTS += $(SECRETS_TESTS)
THREADED_TESTS += tests/cli/secrets-files.sh tests/cli/secrets-history.sh
EXTRA_DIST += $(SECRETS_TESTS) tests/cli/secrets-lib.sh docs/secrets.md .pre-commit-hooks.yaml
