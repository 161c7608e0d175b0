/* Conjugate gradients with a diagonal preconditioner, under mpirun or alone. It solves A x = b from
 * x = 0, where b = A 1, so the answer is known. */
#include "../example.h"
#include "examples/cg/cg.fk.h"
#include "product.h"
#include "ranks.h"

#include <math.h>

static const char usage[] =
    "usage: cg [file.mtx | side]\n"
    "Solves with a Matrix Market file, or with a 27-point problem of side^3 "
    "rows (64).\n";
static const double tolerance = 1e-8;

/* This rank's part of each vector. They lie in one mapped array. */
enum { B, X, R, P, Q, INVERSE_DIAGONAL, VECTORS };

struct solver {
    int rank, ranks;
    int64_t rows;   /* of this rank */
    int64_t order;  /* rows of all ranks */
    double entries; /* of all ranks */
    double *vectors;
    struct product *product;
    ferry_kernel *inner_product, *advance, *redirect;
};

static double *host(const struct solver *solver, int which)
{
    return solver->vectors + which * solver->rows;
}

static ferry_span vector(const struct solver *solver, int which)
{
    return FERRY_ARRAY(host(solver, which), solver->rows);
}

/* If any rank has a problem, the first of them prints it, and all of them leave. */
static void agree(const struct solver *solver, const struct problem *problem)
{
    const bool failed = problem->text[0] != '\0';
    const int first = solver->ranks - (int)ranks_max(failed ? solver->ranks - solver->rank : 0);
    if (first == solver->ranks)
        return;
    if (first == solver->rank)
        fprintf(stderr, "cg: %s\n", problem->text);
    ranks_finish();
    exit(2);
}

static struct matrix load(const struct solver *solver, int argc, char **argv)
{
    const char *source = argc > 1 ? argv[1] : "64";
    if (strcmp(source, "--help") == 0 || strcmp(source, "-h") == 0) {
        if (solver->rank == 0)
            fputs(usage, stdout);
        ranks_finish();
        exit(0);
    }
    struct problem problem = {""};
    struct matrix matrix = {0};
    char *end = NULL;
    const long side = strtol(source, &end, 10);
    if (argc > 2 || strncmp(source, "--", 2) == 0)
        snprintf(problem.text, sizeof problem.text, "unexpected argument \"%.100s\"\n%s",
                 argv[argc > 2 ? 2 : 1], usage);
    else if (*end == '\0')
        matrix_generate(side, solver->rank, solver->ranks, &matrix, &problem);
    else
        matrix_read(source, solver->rank, solver->ranks, &matrix, &problem);
    agree(solver, &problem);
    return matrix;
}

/* Sets b, the first residual and the preconditioner, with plain loops. */
static void prepare(struct solver *solver, const struct matrix *matrix)
{
    const struct csr *a = &matrix->own;
    struct problem problem = {""};
    solver->rows = a->rows;
    solver->order = matrix->order;
    solver->vectors = allocate(VECTORS * solver->rows, sizeof(double));
    for (int32_t row = 0; row < a->rows && problem.text[0] == '\0'; row++) {
        double sum = 0;
        double diagonal = 0;
        for (int32_t entry = a->starts[row]; entry < a->starts[row + 1]; entry++) {
            solver->entries++;
            sum += a->values[entry];
            diagonal += a->columns[entry] == matrix->first + row ? a->values[entry] : 0;
        }
        host(solver, B)[row] = host(solver, R)[row] = sum;
        if (diagonal > 0)
            host(solver, INVERSE_DIAGONAL)[row] = 1 / diagonal;
        else
            snprintf(problem.text, sizeof problem.text,
                     "the diagonal of row %d is %g, so the matrix is not positive definite",
                     matrix->first + row + 1, diagonal);
    }
    agree(solver, &problem);
    ranks_sum(&solver->entries, 1);
}

static double inner_product(const struct solver *solver, int left, int right)
{
    double sum = 0;
    FERRY_OR_EXIT(FERRY_LAUNCH(FERRY_SYNC, solver->inner_product, ferry_range1(0, solver->rows),
                               vector(solver, left), vector(solver, right), &sum));
    ranks_sum(&sum, 1);
    return sum;
}

/* Every rank sees the same sums, so all take the same number of turns, which this returns. */
static int64_t solve(const struct solver *solver, double b_norm)
{
    const ferry_range rows = ferry_range1(0, solver->rows);
    const ferry_span r = vector(solver, R);
    const ferry_span p = vector(solver, P);
    const ferry_span q = vector(solver, Q);
    const ferry_span inverse_diagonal = vector(solver, INVERSE_DIAGONAL);
    const int64_t limit = 1000 + 10 * solver->order;
    double alpha = 0; /* so that the first turn only measures the residual */
    double last_rz = INFINITY;
    for (int64_t iteration = 0;; iteration++) {
        double sums[2] = {0}; /* r.r and r.z */
        FERRY_OR_EXIT(FERRY_LAUNCH(FERRY_SYNC, solver->advance, rows, alpha, p, q, inverse_diagonal,
                                   vector(solver, X), r, &sums[0], &sums[1]));
        ranks_sum(sums, 2);
        if (!(sqrt(sums[0]) > tolerance * b_norm) || iteration == limit)
            return iteration;
        FERRY_OR_EXIT(FERRY_LAUNCH(FERRY_ASYNC, solver->redirect, rows, sums[1] / last_rz, r,
                                   inverse_diagonal, p));
        product_apply(solver->product, p, q);
        alpha = sums[1] / inner_product(solver, P, Q);
        last_rz = sums[1];
        if (!isfinite(alpha))
            return iteration;
    }
}

/* Leaves A x in q, and returns the slowest rank's seconds for one product with its exchange. */
static double time_product(const struct solver *solver)
{
    enum { REPEATS = 10 };
    FERRY_OR_EXIT(ferry_queue_wait(FERRY_ASYNC));
    const double start = seconds_now();
    for (int repeat = 0; repeat < REPEATS; repeat++)
        product_apply(solver->product, vector(solver, X), vector(solver, Q));
    FERRY_OR_EXIT(ferry_queue_wait(FERRY_ASYNC));
    return ranks_max((seconds_now() - start) / REPEATS);
}

static bool solve_and_report(const struct solver *solver)
{
    const ferry_span vectors = FERRY_ARRAY(solver->vectors, VECTORS * solver->rows);
    FERRY_OR_EXIT(ferry_map(FERRY_SYNC, vectors, FERRY_TO));
    const double b_norm = sqrt(inner_product(solver, B, B));
    const double start = seconds_now();
    const int64_t iterations = solve(solver, b_norm);
    const double solve_seconds = seconds_now() - start;
    const double product_seconds = time_product(solver);
    FERRY_OR_EXIT(ferry_unmap(FERRY_SYNC, vectors, FERRY_FROM));

    /* The true residual, since the one that the iteration carries drifts away from it. */
    double squares = 0;
    double error = 0;
    for (int64_t i = 0; i < solver->rows; i++) {
        squares += pow(host(solver, B)[i] - host(solver, Q)[i], 2);
        error = fmax(error, fabs(host(solver, X)[i] - 1));
    }
    ranks_sum(&squares, 1);
    error = ranks_max(error);
    const double residual = b_norm > 0 ? sqrt(squares) / b_norm : 0;
    const bool correct = residual <= 10 * tolerance && error < 0.1;
    if (solver->rank > 0)
        return correct;

    /* The least that a product moves: each entry and its column, and a start, x and y for a row. */
    const double bytes = 12 * solver->entries + 20 * (double)solver->order;
    announce_device();
    printf("ranks: %d\n", solver->ranks);
    if (solver->ranks > 1)
        printf("exchange: %s\n",
               product_is_direct(solver->product) ? "device addresses" : "pinned memory");
    printf("rows: %lld\nentries: %.0f\n|b|: %.10e\n", (long long)solver->order, solver->entries,
           b_norm);
    printf("iterations: %lld\nresidual: %.2e\nerror: %.2e\n", (long long)iterations, residual,
           error);
    printf("solve: %.2f ms\nproduct: %.1f us, %.1f GB/s\n", solve_seconds * 1e3,
           product_seconds * 1e6, bytes / product_seconds / 1e9);
    verdict(correct);
    if (!correct)
        fputs("cg: x did not converge to 1; is the matrix symmetric and positive definite?\n",
              stderr);
    return correct;
}

int main(int argc, char **argv)
{
    struct solver solver = {0};
    ranks_start(&argc, &argv, &solver.rank, &solver.ranks);
    const struct matrix matrix = load(&solver, argc, argv);
    prepare(&solver, &matrix);

    ferry_program *program = NULL;
    FERRY_OR_EXIT(ferry_program_create(cg_source, NULL, &program));
    FERRY_OR_EXIT(ferry_program_kernel(program, "inner_product", &solver.inner_product));
    FERRY_OR_EXIT(ferry_program_kernel(program, "advance", &solver.advance));
    FERRY_OR_EXIT(ferry_program_kernel(program, "redirect", &solver.redirect));
    solver.product = product_create(matrix, solver.ranks, program);

    const bool correct = solve_and_report(&solver);
    fflush(stdout);
    product_release(solver.product);
    ferry_program_release(program);
    free(solver.vectors);
    ranks_finish();
    return correct ? 0 : 1;
}
