/* The distributed product. A rank's rows split into a local part, whose columns it owns, and a
 * border part, whose columns are the halo: elements of x from other ranks. The halo travels while
 * the device multiplies by the local part. */
#include "product.h"
#include "../example.h"
#include "ranks.h"
#include "teams.h"

/* One direction of the exchange. */
struct traffic {
    int *counts; /* for each rank */
    int32_t total;
    ferry_buffer *buffer;
    void *address; /* what MPI gets: the buffer's own address, or a pinned copy */
};

struct product {
    struct csr local;
    struct csr border;    /* only the rows that have entries; columns are places in the halo */
    int32_t *border_rows; /* which rows those are */
    int32_t *wanted;      /* the elements that other ranks need, in the order of sending */
    struct traffic sent, received;
    bool is_direct, is_gpu;
    ferry_queue *halo_queue;
    ferry_kernel *multiply, *pack, *add_halo;
};

static int by_value(const void *left, const void *right)
{
    return *(const int32_t *)left - *(const int32_t *)right;
}

static bool owns(const struct matrix *matrix, int32_t column)
{
    return column >= matrix->first && column < matrix->first + matrix->own.rows;
}

/* Moves the entries with other ranks' columns to `border`, and closes the gaps that they leave. */
static void split_rows(struct product *product, const struct matrix *matrix)
{
    struct csr local = matrix->own;
    int32_t foreign = 0;
    for (int32_t entry = 0; entry < local.starts[local.rows]; entry++)
        foreign += !owns(matrix, local.columns[entry]);
    struct csr border = csr_create(foreign < local.rows ? foreign : local.rows, foreign);
    product->border_rows = allocate(border.rows, sizeof(int32_t));
    border.rows = 0;

    int32_t kept = 0;
    int32_t moved = 0;
    for (int32_t row = 0, entry = 0; row < local.rows; row++) {
        for (; entry < local.starts[row + 1]; entry++) {
            if (owns(matrix, local.columns[entry])) {
                local.columns[kept] = local.columns[entry] - matrix->first;
                local.values[kept++] = local.values[entry];
            } else {
                border.columns[moved] = local.columns[entry];
                border.values[moved++] = local.values[entry];
            }
        }
        local.starts[row + 1] = kept;
        if (moved > border.starts[border.rows]) {
            product->border_rows[border.rows++] = row;
            border.starts[border.rows] = moved;
        }
    }
    product->local = local;
    product->border = border;
}

/* Returns the border's distinct columns in order, and renumbers it by place in that list. */
static int32_t *number_halo(struct csr *border, int32_t *count)
{
    const int32_t entries = border->starts[border->rows];
    int32_t *halo = allocate(entries, sizeof *halo);
    memcpy(halo, border->columns, (size_t)entries * sizeof *halo);
    qsort(halo, (size_t)entries, sizeof *halo, by_value);
    *count = 0;
    for (int32_t i = 0; i < entries; i++)
        if (i == 0 || halo[i] != halo[*count - 1])
            halo[(*count)++] = halo[i];
    for (int32_t i = 0; i < entries; i++) {
        const int32_t *place =
            bsearch(&border->columns[i], halo, (size_t)*count, sizeof *halo, by_value);
        border->columns[i] = (int32_t)(place - halo);
    }
    return halo;
}

/* Tells each rank which of its elements this one needs, and learns the same from them. */
static void plan_exchange(struct product *product, const struct matrix *matrix, int ranks)
{
    struct traffic *sent = &product->sent;
    struct traffic *received = &product->received;
    int32_t *halo = number_halo(&product->border, &received->total);
    sent->counts = allocate(ranks, sizeof(int));
    received->counts = allocate(ranks, sizeof(int));
    for (int32_t i = 0, owner = 0; i < received->total; i++) {
        while (halo[i] >= first_row(matrix->order, owner + 1, ranks))
            owner++;
        received->counts[owner]++;
    }
    ranks_swap_counts(received->counts, sent->counts);
    for (int rank = 0; rank < ranks; rank++)
        sent->total += sent->counts[rank];
    product->wanted = allocate(sent->total, sizeof(int32_t));
    ranks_exchange(halo, received->counts, product->wanted, sent->counts, sizeof(int32_t));
    for (int32_t i = 0; i < sent->total; i++)
        product->wanted[i] -= matrix->first;
    free(halo);
}

static ferry_span on_device(const struct traffic *traffic)
{
    return FERRY_BUFFER(traffic->buffer, double, 0, traffic->total);
}

static ferry_span on_host(const struct traffic *traffic)
{
    return FERRY_ARRAY((double *)traffic->address, traffic->total);
}

static void traffic_allocate(struct traffic *traffic, bool is_direct)
{
    const size_t bytes = ((size_t)traffic->total + 1) * sizeof(double); /* never empty */
    FERRY_OR_EXIT(ferry_buffer_create(NULL, bytes, &traffic->buffer));
    if (is_direct) {
        ferry_address address;
        FERRY_OR_EXIT(
            ferry_span_address(NULL, ferry_buffer_span(traffic->buffer, 0, bytes), &address));
        traffic->address = address.pointer;
    } else {
        FERRY_OR_EXIT(ferry_pinned_create(NULL, bytes, &traffic->address));
    }
}

static void traffic_release(struct traffic *traffic, bool is_direct)
{
    if (!is_direct)
        ferry_pinned_release(traffic->address);
    ferry_buffer_release(traffic->buffer);
    free(traffic->counts);
}

/* The three arrays of a matrix, as a kernel takes them. */
#define CSR_ARRAYS(csr)                                                                            \
    FERRY_ARRAY((csr).starts, (csr).rows + 1),                                                     \
        FERRY_ARRAY((csr).columns, (csr).starts[(csr).rows]),                                      \
        FERRY_ARRAY((csr).values, (csr).starts[(csr).rows])

/* Calls ferry_map or ferry_unmap for each array that stays on the device. */
static void for_each_array(const struct product *product,
                           ferry_status (*action)(ferry_queue *, ferry_span, unsigned),
                           unsigned flags)
{
    const ferry_span arrays[] = {CSR_ARRAYS(product->local), CSR_ARRAYS(product->border),
                                 FERRY_ARRAY(product->border_rows, product->border.rows),
                                 FERRY_ARRAY(product->wanted, product->sent.total)};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        FERRY_OR_EXIT(action(FERRY_SYNC, arrays[i], flags));
}

struct product *product_create(struct matrix matrix, int ranks, ferry_program *program)
{
    struct product *product = allocate(1, sizeof *product);
    split_rows(product, &matrix);
    plan_exchange(product, &matrix, ranks);

    /* The CPU device's addresses are ordinary ones, which any MPI takes. */
    const ferry_device_info *device = NULL;
    FERRY_OR_EXIT(ferry_device_describe(NULL, &device));
    product->is_gpu = device->is_gpu;
    product->is_direct = strcmp(device->backend, "cpu") == 0 ||
                         (strcmp(device->backend, "cuda") == 0 && ranks_take_cuda_memory());
    traffic_allocate(&product->sent, product->is_direct);
    traffic_allocate(&product->received, product->is_direct);
    for_each_array(product, ferry_map, FERRY_TO);

    FERRY_OR_EXIT(ferry_queue_create(NULL, &product->halo_queue));
    FERRY_OR_EXIT(ferry_program_kernel(
        program, product->is_gpu ? "product_by_teams" : "product_by_rows", &product->multiply));
    FERRY_OR_EXIT(ferry_program_kernel(program, "pack", &product->pack));
    FERRY_OR_EXIT(ferry_program_kernel(program, "add_halo", &product->add_halo));
    return product;
}

void product_release(struct product *product)
{
    for_each_array(product, ferry_unmap, 0);
    ferry_queue_release(product->halo_queue);
    traffic_release(&product->sent, product->is_direct);
    traffic_release(&product->received, product->is_direct);
    csr_release(&product->local);
    csr_release(&product->border);
    free(product->border_rows);
    free(product->wanted);
    free(product);
}

bool product_is_direct(const struct product *product)
{
    return product->is_direct;
}

static void multiply_local(const struct product *product, ferry_span x, ferry_span y)
{
    const int64_t rows = product->local.rows;
    if (product->is_gpu)
        FERRY_OR_EXIT(FERRY_LAUNCH(FERRY_ASYNC, product->multiply,
                                   ferry_range1(0, (rows + TEAM_ROWS - 1) / TEAM_ROWS),
                                   CSR_ARRAYS(product->local), x, y, rows));
    else
        FERRY_OR_EXIT(FERRY_LAUNCH(FERRY_ASYNC, product->multiply, ferry_range1(0, rows),
                                   CSR_ARRAYS(product->local), x, y));
}

void product_apply(struct product *product, ferry_span x, ferry_span y)
{
    const struct traffic *sent = &product->sent;
    const struct traffic *received = &product->received;
    if (sent->total == 0 && received->total == 0) {
        multiply_local(product, x, y);
        return;
    }

    /* Packing goes first in the same queue, so that it never waits for the product's cores. */
    FERRY_OR_EXIT(FERRY_LAUNCH(FERRY_ASYNC, product->pack, ferry_range1(0, sent->total),
                               FERRY_ARRAY(product->wanted, sent->total), x, on_device(sent)));
    if (!product->is_direct)
        FERRY_OR_EXIT(ferry_copy(product->halo_queue, on_host(sent), on_device(sent)));
    multiply_local(product, x, y);

    /* Ferry cannot see MPI. These wait for the bytes that MPI touches, and not for the product. */
    FERRY_OR_EXIT(ferry_span_wait(product->is_direct ? on_device(sent) : on_host(sent)));
    FERRY_OR_EXIT(ferry_span_wait(product->is_direct ? on_device(received) : on_host(received)));
    ranks_exchange(sent->address, sent->counts, received->address, received->counts,
                   sizeof(double));

    if (!product->is_direct)
        FERRY_OR_EXIT(ferry_copy(product->halo_queue, on_device(received), on_host(received)));
    FERRY_OR_EXIT(FERRY_LAUNCH(FERRY_ASYNC, product->add_halo,
                               ferry_range1(0, product->border.rows),
                               FERRY_ARRAY(product->border_rows, product->border.rows),
                               CSR_ARRAYS(product->border), on_device(received), y));
}
