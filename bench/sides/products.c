/* The data and the checks of the matrix products. */
#include "bench/sides/products.h"

#include "bench/sides/data.h"

struct dense dense;
struct sparse sparse;

static float *random_floats(size_t first)
{
    const size_t count = (size_t)(job.size * job.size);
    float *floats = side_host_array(count * sizeof *floats);
    for (size_t i = 0; i < count; i++)
        floats[i] = (float)random_real(first + i);
    return floats;
}

static size_t dense_bytes(void)
{
    return (size_t)(job.size * job.size) * sizeof(float);
}

static const float *host_a, *host_b;

static void prepare_dense(void)
{
    host_a = random_floats(0);
    host_b = random_floats(54321);
    dense =
        (struct dense){copy_to_device(host_a, dense_bytes()), copy_to_device(host_b, dense_bytes()),
                       copy_to_device(host_a, dense_bytes())};
}

static double *multiply(const float *matrix, const double *vector)
{
    const size_t n = (size_t)job.size;
    double *product = side_host_array(n * sizeof *product);
    for (size_t row = 0; row < n; row++) {
        product[row] = 0;
        for (size_t column = 0; column < n; column++)
            product[row] += matrix[row * n + column] * vector[column];
    }
    return product;
}

/* Compares c x with a (b x). No element of x is small, so one missing entry of c shows. */
static void check_dense(void)
{
    const size_t n = (size_t)job.size;
    double *x = side_host_array(n * sizeof *x);
    for (size_t i = 0; i < n; i++)
        x[i] = 1 + random_real(i);
    const double *found = multiply(copy_to_host(dense.c, dense_bytes()), x);
    const double *expected = multiply(host_a, multiply(host_b, x));
    for (size_t row = 0; row < n; row++)
        expect_near("the product of row", row, found[row], expected[row], 1e-5);
}

const struct problem dense_problem = {prepare_dense, check_dense, NULL};

enum { STENCIL = 27, FIRST_OF_X = 999 };

static int32_t *host_starts;

/* Stores a row's columns, and returns their number. */
static int stencil_columns(int32_t row, int32_t *columns)
{
    const int32_t side = (int32_t)job.size;
    const int32_t x = row % side, y = row / side % side, z = row / side / side;
    int count = 0;
    for (int32_t k = z - (z > 0); k <= z + (z < side - 1); k++) {
        for (int32_t j = y - (y > 0); j <= y + (y < side - 1); j++) {
            for (int32_t i = x - (x > 0); i <= x + (x < side - 1); i++)
                columns[count++] = (k * side + j) * side + i;
        }
    }
    return count;
}

/* The matrix goes up a plane at a time, so the host never holds its gigabytes. */
static void prepare_sparse(void)
{
    const long plane = job.size * job.size, line = 3 * job.size - 2;
    sparse = (struct sparse){.rows = plane * job.size, .entries = line * line * line};
    const size_t rows = (size_t)sparse.rows, entries = (size_t)sparse.entries;
    int32_t *columns = side_host_array((size_t)plane * STENCIL * sizeof *columns);
    host_starts = side_host_array((rows + 1) * sizeof *host_starts);
    host_starts[0] = 0;
    sparse.columns = side_device_array(entries * sizeof *columns);
    for (int32_t row = 0; row < sparse.rows;) {
        const int32_t first = host_starts[row];
        for (const long end = row + plane; row < end; row++)
            host_starts[row + 1] =
                host_starts[row] + stencil_columns(row, columns + (host_starts[row] - first));
        job.work->memory->write(sparse.columns, (size_t)first * sizeof *columns, columns,
                                (size_t)(host_starts[row] - first) * sizeof *columns);
    }
    sparse.starts = copy_to_device(host_starts, (rows + 1) * sizeof *host_starts);
    sparse.values = random_device_array(0, sparse.entries);
    sparse.x = random_device_array(FIRST_OF_X, sparse.rows);
    sparse.y = random_device_array(0, sparse.rows);
}

static double row_product(size_t row)
{
    int32_t columns[STENCIL];
    double sum = 0;
    const int count = stencil_columns((int32_t)row, columns);
    for (int i = 0; i < count; i++)
        sum += random_real((size_t)host_starts[row] + (size_t)i) *
               random_real(FIRST_OF_X + (size_t)columns[i]);
    return sum;
}

static void check_sparse(void)
{
    expect_device_array(sparse.y, (size_t)sparse.rows, row_product);
}

const struct problem sparse_problem = {prepare_sparse, check_sparse, NULL};
