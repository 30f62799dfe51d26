# A unit test is one file that defines test_suite. A program that sets no LDADD gets this one.
check_LIBRARIES = tests/libsupport.a
tests_libsupport_a_SOURCES = tests/unit/support.c tests/unit/support.h
LDADD = tests/libsupport.a $(ENGINE_LIBS) $(CHECK_LIBS)

TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export VKGREP_BUILD='$(abs_builddir)' VKGREP_SOURCE='$(abs_srcdir)';
EXTRA_DIST += tests/cli/lib.sh

check_PROGRAMS += tests/unit/base
TESTS += tests/unit/base
