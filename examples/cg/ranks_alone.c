/* One rank, for a machine with no MPI. It has no neighbours, so there is nothing to exchange. */
#include "ranks.h"

void ranks_start(int *argc, char ***argv, int *rank, int *ranks)
{
    (void)argc, (void)argv;
    *rank = 0;
    *ranks = 1;
}

void ranks_finish(void)
{
}

bool ranks_take_cuda_memory(void)
{
    return false;
}

void ranks_sum(double *values, int count)
{
    (void)values, (void)count;
}

double ranks_max(double value)
{
    return value;
}

void ranks_swap_counts(const int *sent, int *received)
{
    received[0] = sent[0];
}

void ranks_exchange(const void *send, const int *send_counts, void *receive,
                    const int *receive_counts, int element_bytes)
{
    (void)send, (void)send_counts, (void)receive, (void)receive_counts, (void)element_bytes;
}
