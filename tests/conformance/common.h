/* What the files of the conformance suite share. Everything here fails the test if Ferry fails. */
#ifndef TESTS_CONFORMANCE_COMMON_H
#define TESTS_CONFORMANCE_COMMON_H

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/gate.h"
#include "tests/support/test.h"

/* The usual length of an array. It is a multiple of no vector or block. */
enum { N = 1003 };

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

#define ALL ferry_range1(0, N)

/* A kernel of kernels.fk. The first call builds them all. */
ferry_kernel *kernel(const char *name);

/* gate_close, once the kernels are built. */
struct gate *hold(ferry_queue *queue, int kind);

const ferry_device_info *device_info(void);
bool backend_is(const char *name);
uint64_t counter(ferry_counter which);

/* A counter of memory, once the device is idle. */
uint64_t settled(ferry_counter which);

ferry_queue *new_queue(void);
ferry_event record(ferry_queue *queue);
bool is_complete(ferry_event event);

/* Takes a few round trips to the device, in which work that was wrongly let go would run. */
void let_others_run(void);

/* The queue's last operation is not complete, even after let_others_run. */
#define ASSERT_HELD(queue) (let_others_run(), ASSERT(!is_complete(record(queue))))

/* The kinds of memory that a span can name. MAPPED is the device copy of a mapping. */
enum memory { PAGEABLE, PINNED, BUFFER, MAPPED, MEMORY_KINDS };

/* Counts for TEST_EACH. */
enum { MEMORY_PAIRS = MEMORY_KINDS * MEMORY_KINDS, MEMORIES_AND_GATES = MEMORY_KINDS * GATE_KINDS };

/* An array of int32_t. */
struct array {
    enum memory memory;
    size_t count;
    ferry_span span;
    int32_t *host;        /* NULL for a BUFFER */
    ferry_buffer *buffer; /* NULL for the others */
};

/* Makes an array that holds first, first + 1 and so on. */
struct array new_array(enum memory memory, size_t count, int32_t first);
void release_array(struct array array);
ferry_span part_of(struct array array, size_t first, size_t count);

/* Host memory, or a span that it reads with a blocking copy, holds first, first + 1 and so on. */
#define ASSERT_COUNTS(host, count, first) expect_counts(__FILE__, __LINE__, host, count, first)
#define ASSERT_SPAN_COUNTS(span, first) expect_span_counts(__FILE__, __LINE__, span, first)
void expect_counts(const char *file, int line, const int32_t *host, size_t count, int32_t first);
void expect_span_counts(const char *file, int line, ferry_span span, int32_t first);

void *allocate(size_t bytes);

/* Runs a function on `count` new threads that start together, and joins them. */
void run_threads(int count, void (*function)(int index, void *context), void *context);

/* Returns once a number is at least `least`, without calling Ferry. */
void await(atomic_int *number, int least);

/* A host call that adds 1 to an atomic_int. */
int increment(void *number);

#endif
