/* The timeline of FERRY_TRACE. All here is called under the ledger's lock, with the trace on. */
#ifndef FERRY_CORE_OBSERVE_TRACE_H
#define FERRY_CORE_OBSERVE_TRACE_H

#include "core/observe/ledger.h"

struct slice {
    const char *name;
    const char *category;
    int64_t start;
    int64_t end;
    uint64_t bytes;
};

ferry_status trace_open(void);
void trace_close(void);

/* On the calling thread's track. */
void trace_host(const struct slice *slice);

/* On a queue's track, in the queue's order. */
void trace_work(ferry_event event, const struct slice *given);

/* An arrow from one operation to another, drawn when their slices are known. */
void trace_arrow(ferry_event from, ferry_event to);

#endif
