/* The compute construct that a thread is in. libgomp gives the plugin its allocations, its copies
 * and its launch one by one. Knowing that they belong together, the plugin waits only once. */
#ifndef FERRY_FRONTENDS_GCC_CONSTRUCT_H
#define FERRY_FRONTENDS_GCC_CONSTRUCT_H

#include "frontends/gcc/stream.h"

struct construct {
    const char *symbol; /* of its device code */
    size_t count;       /* of its variables */
    uint64_t values;    /* a hash of the numbers among them, such as the bounds of its loops */

    /* From GCC 13 libgomp uploads OpenACC's table of arguments itself, to the start of the
     * construct's first allocation. It is caught here instead, to become a packet's. */
    void **table; /* NULL if it is not to be caught */
    char *table_address;

    bool is_openacc;         /* so that libgomp tells of every thread that could share its data */
    bool has_own_data;       /* which may have to come back */
    struct stream *prepared; /* the stream that it uses, once it has */
    struct search *search;   /* to be told of the time since the launch */
    int64_t launch_time;
};

/* NULL outside a compute construct, and in one of OpenMP's that has `depend`. */
struct construct *construct_current(void);

/* stream_prepare, but only once in a construct. */
void construct_prepare(struct stream *stream);

/* Counts the calling thread among those that use OpenACC. */
void construct_admit_thread(const struct gpu *gpu);

/* Under the blocking stream's lock: whether no other thread can find this thread's uploads present
 * before its construct ends. One that does may give their address to a library at once. */
bool construct_is_unobserved(void);

#endif
