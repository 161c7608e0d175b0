/* The parts of ferry-bench: its options, the processes of the sides, contests and the report. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <ferry.h>
#include <limits.h>
#include <stdio.h>

#include "bench/protocol.h"
#include "bench/rows.h"

enum { MOST_TURNS = 101 };

/* Written by main, before the first contest. */
extern struct options {
    const char *source; /* the source tree, for kernels and the OpenMP baselines */
    char programs[PATH_MAX];
    char scratch[PATH_MAX];
    double turn_seconds;
    int turns, limit_seconds;
    bool quick, peers;
} options;

/* child.c. A child lives from its first use until it is ended, and is stopped while it has no
 * request, so that its spinning threads never take from another side's turn. Failures are
 * explained on stderr. */
struct child;

enum outcome { DONE, ABSENT, FAILED };

/* Call it first: the sides get the environment as it is now. */
void child_keep_environment(void);

/* The `instance`th process of a side on a device; it starts at its first request. */
struct child *child_get(const struct side *side, const ferry_device_info *device, int instance);
enum outcome child_send(struct child *child, const struct request *request);
enum outcome child_receive(struct child *child, struct answer *answer);

/* Lets the process exit. A profiled one fails unless it leaves its profile. */
enum outcome child_end(struct child *child);

/* Returns false if one of them fails as it exits. */
bool child_end_all(void);

/* contest.c. Runs and reports one variant of a row, and returns false if a side failed. */
bool contest_run(const struct row *row, const struct variant *variant,
                 const ferry_device_info *device);

/* report.c */
struct result {
    const ferry_device_info *device;
    const struct row *row;
    const struct variant *variant;
    const struct rival *rival;
    enum outcome outcome;
    int turns;
    const double *ferry, *other; /* the figure of each turn */
};

double quantile(const double *values, int count, double fraction);
void report_begin(FILE *file);
void report_device(const ferry_device_info *device);
void report_result(const struct result *result);
void report_end(void);

#endif
