/* Gates hold a queue until the test opens them. One that stays closed past its time limit fails the
 * test, which is how a call that wrongly waits shows itself. */
#ifndef TESTS_SUPPORT_GATE_H
#define TESTS_SUPPORT_GATE_H

#include <ferry.h>

/* TEST_EACH(name, GATE_KINDS) runs a test with each kind as its `variant`. */
enum {
    /* A host call, so the core holds later work back. */
    HOST_GATE,
    /* Holds the real stream, so later work is in the driver's hands. On CUDA, building a kernel and
     * trimming wait for it: do those first. */
    DEVICE_GATE,
    GATE_KINDS
};

struct gate;

/* Closes a gate at the end of a queue of this thread's backend, which is not FERRY_SYNC. */
struct gate *gate_close(ferry_queue *queue, int kind);

/* Builds what a device gate needs now, for a test that counts or that closes two. */
void gate_prepare(void);

/* Opens and frees a gate, from any thread, and waits for nothing. */
void gate_open(struct gate *gate);

#endif
