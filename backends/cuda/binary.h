/* The code of a compiled program: a row of pieces, the program's own first and then its stand-ins'.
 * Each is a cubin, or PTX for the driver to compile. */
#ifndef FERRY_BACKENDS_CUDA_BINARY_H
#define FERRY_BACKENDS_CUDA_BINARY_H

#include "backends/backend.h"

struct cuda_piece {
    const char *kernel; /* that a stand-in replaces; "" for the program */
    const char *entry;
    const void *code;
    size_t code_bytes;
};

ferry_status cuda_binary_append(struct backend_binary *binary, const struct cuda_piece *piece);

/* Reads the piece at `offset`, and moves that on. False at the end. */
bool cuda_binary_next(const struct backend_binary *binary, size_t *offset,
                      struct cuda_piece *piece);

/* Fills in the signatures from the tables in a cubin. */
ferry_status cuda_binary_read_signatures(struct backend_binary *binary, const void *cubin,
                                         size_t bytes);

#endif
