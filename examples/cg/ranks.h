/* All that cg asks of MPI. ranks_mpi.c gives it, and ranks_alone.c does where there is no MPI. */
#ifndef CG_RANKS_H
#define CG_RANKS_H

#include <stdbool.h>
#include <stddef.h>

/* From here until ranks_finish, an exit on one rank ends them all. */
void ranks_start(int *argc, char ***argv, int *rank, int *ranks);
void ranks_finish(void);

/* Whether the MPI library says that it takes CUDA device addresses. */
bool ranks_take_cuda_memory(void);

/* These replace their input, on every rank. */
void ranks_sum(double *values, int count);
double ranks_max(double value);

/* Sends `sent[r]` to rank r, and receives its number for this rank in `received[r]`. */
void ranks_swap_counts(const int *sent, int *received);

/* Sends `send_counts[r]` doubles or 32-bit integers to each rank r, and receives
 * `receive_counts[r]` from it. Both arrays are packed in rank order. It returns when all have
 * arrived. */
void ranks_exchange(const void *send, const int *send_counts, void *receive,
                    const int *receive_counts, int element_bytes);

#endif
