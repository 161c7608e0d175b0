/* What ferry-bench and a side say to each other, over a packet socket. A side is started as
 * `program device model source-folder`, and answers each request once. */
#ifndef BENCH_PROTOCOL_H
#define BENCH_PROTOCOL_H

enum {
    SIDE_SOCKET = 3,  /* the side's file descriptor */
    SIDE_ABSENT = 77, /* the exit status of a side that cannot use the device */
    MOST_THREADS = 1024
};

enum command { COMMAND_PREPARE, COMMAND_TURN, COMMAND_CHECK };

struct request {
    enum command command;
    int threads;
    long size;
    double turn_seconds;
    char work[32];
};

struct answer {
    double figure;   /* seconds for each unit of work, or what a probe measured */
    double baseline; /* a probe's own */
};

#endif
