BACKEND_TESTS += tests/examples/run.sh tests/examples/manual.sh
TESTS += tests/examples/arguments.sh tests/examples/checked.sh tests/examples/reference.sh
EXTRA_DIST += tests/examples/common.sh tests/examples/run.sh tests/examples/manual.sh \
	tests/examples/arguments.sh tests/examples/checked.sh tests/examples/reference.sh \
	docs/api.awk docs/api.md docs/tutorial.md
AM_TESTS_ENVIRONMENT += export TEST_CC="$(CC) $(CFLAGS) $(LDFLAGS)";

.PHONY: api-reference
api-reference:
	cd $(srcdir) && $(AWK) -f docs/api.awk include/ferry.h >docs/api.md
