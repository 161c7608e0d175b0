/* One thread streams an array through a device that may hold only an eighth of it. Each stage has
 * its own queue, so the stages overlap. There are no events: the stages meet in a ring of buffers,
 * and Ferry orders them by the bytes that they share. */
#include "example.h"
#include "examples/pipeline.fk.h"

#include <ferry.h>
#include <math.h>

enum { CHUNKS = 64, SLOTS = 3, PERIOD = 4093 };
enum { UPLOAD, COMPUTE, DOWNLOAD, STAGES };

struct pipeline {
    ferry_queue *queues[STAGES];
    ferry_buffer *inputs[SLOTS], *outputs[SLOTS];
    ferry_kernel *scramble;
    uint32_t *x, *y;
    long chunk; /* its number of elements */
    int rounds;
};

/* Runs the stages from `first` to `last` on every chunk, and returns the seconds that it took. */
static double stream(const struct pipeline *p, int first, int last)
{
    const long n = p->chunk;
    const double start = seconds_now();
    for (long c = 0; c < CHUNKS; c++) {
        const ferry_span input = FERRY_BUFFER(p->inputs[c % SLOTS], uint32_t, 0, n);
        const ferry_span output = FERRY_BUFFER(p->outputs[c % SLOTS], uint32_t, 0, n);
        if (first == UPLOAD)
            FERRY_OR_EXIT(ferry_copy(p->queues[UPLOAD], input, FERRY_ARRAY(p->x + c * n, n)));
        if (first <= COMPUTE && COMPUTE <= last)
            FERRY_OR_EXIT(FERRY_LAUNCH(p->queues[COMPUTE], p->scramble, ferry_range1(0, n), input,
                                       output, p->rounds));
        if (last == DOWNLOAD)
            FERRY_OR_EXIT(ferry_copy(p->queues[DOWNLOAD], FERRY_ARRAY(p->y + c * n, n), output));
    }
    FERRY_OR_EXIT(ferry_device_wait(NULL));
    return seconds_now() - start;
}

static double best_of_three(const char *name, const struct pipeline *p, int first, int last)
{
    double best = INFINITY;
    for (int run = 0; run < 3; run++)
        best = fmin(best, stream(p, first, last));
    printf("%-9s %9.2f ms\n", name, best * 1e3);
    return best;
}

static bool is_correct(const struct pipeline *p)
{
    bool correct = true;
    uint32_t expected[PERIOD];
    for (uint32_t i = 0; i < PERIOD; i++) {
        expected[i] = i;
        for (int turn = 0; turn < p->rounds; turn++)
            expected[i] = (expected[i] ^ expected[i] >> 15) * 2654435761U + 1;
    }
    for (long i = 0; i < CHUNKS * p->chunk; i++)
        correct &= p->y[i] == expected[i % PERIOD];
    return correct;
}

static uint32_t *array_create(long count, bool pageable)
{
    if (pageable)
        return allocate(count, sizeof(uint32_t));
    void *pinned = NULL;
    FERRY_OR_EXIT(ferry_pinned_create(NULL, (size_t)count * sizeof(uint32_t), &pinned));
    return pinned;
}

int main(int argc, char **argv)
{
    const bool pageable = take_flag(&argc, argv, "--pageable");
    check_usage(argc, argv, 2, "pipeline [--pageable] [mebibytes] [rounds]");
    const bool is_gpu = announce_device()->is_gpu;
    const long mebibytes = argument(argc, argv, 1, "mebibytes", is_gpu ? 512 : 64, 1, 1 << 20);
    const long count = mebibytes * (1 << 20) / (long)sizeof(uint32_t);
    struct pipeline p = {
        .rounds = (int)argument(argc, argv, 2, "rounds", is_gpu ? 400 : 4, 1, 100000),
        .chunk = count / CHUNKS,
        .x = array_create(count, pageable),
        .y = array_create(count, pageable),
    };
    for (long i = 0; i < count; i++)
        p.x[i] = (uint32_t)(i % PERIOD);

    const size_t chunk_bytes = (size_t)p.chunk * sizeof(uint32_t);
    FERRY_OR_EXIT(ferry_device_set_budget(NULL, CHUNKS / 8 * chunk_bytes));
    printf("%ld MiB of %s memory through %g MiB of the device's, %d rounds\n", mebibytes,
           pageable ? "pageable" : "pinned", (double)mebibytes / 8, p.rounds);

    ferry_program *program = NULL;
    FERRY_OR_EXIT(ferry_program_create(pipeline_source, NULL, &program));
    FERRY_OR_EXIT(ferry_program_kernel(program, "scramble", &p.scramble));
    for (int stage = 0; stage < STAGES; stage++)
        FERRY_OR_EXIT(ferry_queue_create(NULL, &p.queues[stage]));
    for (int slot = 0; slot < SLOTS; slot++) {
        FERRY_OR_EXIT(ferry_buffer_create(NULL, chunk_bytes, &p.inputs[slot]));
        FERRY_OR_EXIT(ferry_buffer_create(NULL, chunk_bytes, &p.outputs[slot]));
    }

    double slowest = best_of_three("upload", &p, UPLOAD, UPLOAD);
    slowest = fmax(slowest, best_of_three("compute", &p, COMPUTE, COMPUTE));
    slowest = fmax(slowest, best_of_three("download", &p, DOWNLOAD, DOWNLOAD));
    const double whole = best_of_three("whole", &p, UPLOAD, DOWNLOAD);
    printf("the whole takes %.2f times the slowest stage\n", whole / slowest);
    const bool correct = is_correct(&p);

    for (int slot = 0; slot < SLOTS; slot++) {
        ferry_buffer_release(p.inputs[slot]);
        ferry_buffer_release(p.outputs[slot]);
    }
    for (int stage = 0; stage < STAGES; stage++)
        ferry_queue_release(p.queues[stage]);
    ferry_program_release(program);
    (pageable ? free : ferry_pinned_release)(p.x);
    (pageable ? free : ferry_pinned_release)(p.y);
    return verdict(correct);
}
