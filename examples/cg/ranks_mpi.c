/* The ranks of MPI_COMM_WORLD. MPI's own errors are fatal by default. */
#include "../example.h"
#include "ranks.h"

#include <mpi.h>
#include <stdlib.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

static int rank_count;
static MPI_Request *requests; /* room for a send and a receive with every rank */

/* Not every launcher ends the other ranks when one exits, and they would wait for it for ever. */
static void abort_unless_finished(void)
{
    int finished = 0;
    MPI_Finalized(&finished);
    if (!finished && rank_count > 1)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

void ranks_start(int *argc, char ***argv, int *rank, int *ranks)
{
    int provided = 0; /* Ferry has threads of its own, but they never call MPI */
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    atexit(abort_unless_finished);
    requests = allocate(2 * (int64_t)rank_count, sizeof(MPI_Request));
    *ranks = rank_count;
}

void ranks_finish(void)
{
    free(requests);
    MPI_Finalize();
}

bool ranks_take_cuda_memory(void)
{
#if defined(MPIX_CUDA_AWARE_SUPPORT) /* Open MPI */
    return MPIX_Query_cuda_support() == 1;
#elif defined(MPIX_GPU_SUPPORT_CUDA) /* MPICH and its descendants */
    int supported = 0;
    MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported);
    return supported != 0;
#else
    return false;
#endif
}

void ranks_sum(double *values, int count)
{
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

double ranks_max(double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

void ranks_swap_counts(const int *sent, int *received)
{
    MPI_Alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, MPI_COMM_WORLD);
}

void ranks_exchange(const void *send, const int *send_counts, void *receive,
                    const int *receive_counts, int element_bytes)
{
    MPI_Datatype type = element_bytes == sizeof(double) ? MPI_DOUBLE : MPI_INT32_T;
    const char *from = send;
    char *to = receive;
    int pending = 0;
    for (int rank = 0; rank < rank_count; rank++) {
        if (receive_counts[rank] > 0) {
            MPI_Irecv(to, receive_counts[rank], type, rank, 0, MPI_COMM_WORLD,
                      &requests[pending++]);
            to += (ptrdiff_t)receive_counts[rank] * element_bytes;
        }
        if (send_counts[rank] > 0) {
            MPI_Isend(from, send_counts[rank], type, rank, 0, MPI_COMM_WORLD, &requests[pending++]);
            from += (ptrdiff_t)send_counts[rank] * element_bytes;
        }
    }
    MPI_Waitall(pending, requests, MPI_STATUSES_IGNORE);
}
