/* The search for a region's number of gangs. */
#ifndef FERRY_FRONTENDS_GCC_SEARCH_H
#define FERRY_FRONTENDS_GCC_SEARCH_H

#include <stdbool.h>
#include <stdint.h>

/* It is for one region with one set of arguments, and starts as zeros. */
struct search {
    uint64_t values;   /* a hash of the small values that the region was given */
    unsigned runs;     /* with the present number */
    unsigned halvings; /* of the usual number */
    unsigned rest;     /* runs until it starts again, or 0 */
    bool is_over;
    int64_t least; /* of those runs' times */
    int64_t best;  /* of the number that was best before */
};

/* Tells the search how long its choice took. */
void search_learn(struct search *search, int64_t nanoseconds);

#endif
