/* A short program that uses every kind of operation, for the sweeps to break. */
#ifndef TESTS_UNIT_SCENARIO_H
#define TESTS_UNIT_SCENARIO_H

#include <ferry.h>

/* Beside Ferry's own statuses: every call succeeded, but a result is wrong. */
#define SCENARIO_WRONG ((ferry_status)31)

/* Stops at the first call that fails, and copies its message. Either way it releases all that it
 * made, after calling `before_release`. */
ferry_status scenario_run(void (*before_release)(void), char *message, size_t message_bytes);

#endif
