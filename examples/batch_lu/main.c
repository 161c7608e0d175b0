/* Many LU factorisations, each too small to fill a device. First one host thread runs them on the
 * whole device; then several threads run them side by side, each on its own partition. */
#include "../example.h"
#include "methods.h"

#include <math.h>

enum { MOST_PARTS = 256 };

static const struct method *const methods[] = {
#ifdef HAVE_LAPACK
    &lapack_method,
#endif
#ifdef HAVE_CUSOLVER
    &cusolver_method,
#endif
    &portable_method,
};

static double original(long element)
{
    return noise(element) - 0.5;
}

/* Compares L U x with P A x for a random x, in each matrix. */
static double residual(struct batch batch)
{
    const long n = batch.n;
    double *got = allocate(2 * n, sizeof *got);
    double *expected = got + n;
    double error = 0;
    double size = 0;
    for (long m = 0; m < batch.count; m++) {
        const struct batch lu = batch_slice(batch, m, m + 1);
        memset(got, 0, (size_t)(2 * n) * sizeof *got);
        for (long column = 0; column < n; column++) {
            const double x = noise(-column);
            for (long row = 0; row < n; row++) {
                got[row] += row <= column ? lu.matrices[column * n + row] * x : 0;
                expected[row] += original((m * n + column) * n + row) * x;
            }
        }
        for (long column = n - 1; column >= 0; column--)
            for (long row = column + 1; row < n; row++)
                got[row] += lu.matrices[column * n + row] * got[column];
        for (long row = 0; row < n; row++) {
            const long pivot =
                lu.pivots[row] > row && lu.pivots[row] <= n ? lu.pivots[row] - 1 : row;
            error += fabs(got[row] - expected[pivot]);
            size += fabs(expected[pivot]);
            expected[pivot] = expected[row];
        }
    }
    free(got);
    return error / size;
}

/* Factors the batch with one host thread on each part, and returns the seconds that it took. */
static double run(const struct method *method, struct batch batch, ferry_device **parts, int count)
{
    void *states[MOST_PARTS];
    for (int p = 0; p < count; p++) {
        FERRY_OR_EXIT(ferry_device_use(parts[p]));
        states[p] = method->start(batch.n);
    }
    double seconds = 0;
    for (int pass = 0; pass < 2; pass++) { /* the first lets the library load its code */
        FERRY_OR_EXIT(ferry_update(FERRY_SYNC, batch_matrices(batch), FERRY_TO));
        const double start = seconds_now();
#pragma omp parallel for num_threads(count)
        for (int p = 0; p < count; p++) {
            FERRY_OR_EXIT(ferry_device_use(parts[p]));
            method->factor(states[p], batch_slice(batch, batch.count * p / count,
                                                  batch.count * (p + 1) / count));
            FERRY_OR_EXIT(ferry_queue_wait(FERRY_ASYNC));
        }
        seconds = seconds_now() - start;
    }
    for (int p = 0; p < count; p++)
        method->stop(states[p]);
    FERRY_OR_EXIT(ferry_device_use(NULL));
    return seconds;
}

static bool run_and_check(const struct method *method, struct batch batch, ferry_device **parts,
                          int count)
{
    for (long i = 0; i < batch.count * batch.n * batch.n; i++)
        batch.matrices[i] = original(i);
    memset(batch.pivots, 0, (size_t)(batch.count * batch.n) * sizeof *batch.pivots);
    FERRY_OR_EXIT(ferry_map(FERRY_SYNC, batch_matrices(batch), 0));
    FERRY_OR_EXIT(ferry_map(FERRY_SYNC, batch_pivots(batch), FERRY_TO));
    const double seconds = run(method, batch, parts, count);
    FERRY_OR_EXIT(ferry_unmap(FERRY_SYNC, batch_matrices(batch), FERRY_FROM));
    FERRY_OR_EXIT(ferry_unmap(FERRY_SYNC, batch_pivots(batch), FERRY_FROM));

    const double error = residual(batch);
    printf("%s, %d part%s: %.2f ms, residual %.1e\n", method->name, count, count > 1 ? "s" : "",
           seconds * 1e3, error);
    return error < 1e-10;
}

/* One part for each core, or for each 16 of a GPU's. Returns 0 if the device does not split. */
static int split(const ferry_device_info *device, ferry_device **parts)
{
    const int possible = device->is_gpu ? device->cores / 16 : device->cores;
    const int count = possible < MOST_PARTS ? possible : MOST_PARTS;
    if (count < 2) {
        puts("not split: the device is too small");
        return 0;
    }
    const ferry_status status = ferry_device_split(NULL, count, parts);
    if (status == FERRY_ERROR_UNSUPPORTED) {
        printf("not split: %s\n", ferry_error_message());
        return 0;
    }
    FERRY_OR_EXIT(status);
    return count;
}

int main(int argc, char **argv)
{
    check_usage(argc, argv, 2, "batch-lu [count] [order]");
    struct batch batch = {.count = argument(argc, argv, 1, "count", 64, 1, 1000000),
                          .n = (int)argument(argc, argv, 2, "order", 256, 1, 16384)};
    const ferry_device_info *device = announce_device();
    batch.matrices = allocate(batch.count * batch.n * batch.n, sizeof *batch.matrices);
    batch.pivots = allocate(batch.count * batch.n, sizeof *batch.pivots);

    ferry_device *whole = NULL;
    ferry_device *parts[MOST_PARTS];
    FERRY_OR_EXIT(ferry_device_current(&whole));
    const int count = split(device, parts);

    bool correct = true;
    for (size_t m = 0; m < sizeof methods / sizeof *methods; m++) {
        if (methods[m]->backend != NULL && strcmp(methods[m]->backend, device->backend) != 0)
            continue;
        correct &= run_and_check(methods[m], batch, &whole, 1);
        if (count > 0)
            correct &= run_and_check(methods[m], batch, parts, count);
    }

    for (int p = 0; p < count; p++)
        ferry_device_release(parts[p]);
    free(batch.matrices);
    free(batch.pivots);
    return verdict(correct);
}
