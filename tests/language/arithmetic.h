/* Expressions in the complex doubles a and b and the complex float f, for the host and a kernel. */
#ifndef TESTS_LANGUAGE_ARITHMETIC_H
#define TESTS_LANGUAGE_ARITHMETIC_H

/* clang-format off */
#define EACH_EXPRESSION(X) \
    X(a + b) X(a - b) X(a * b) X(a / b) X(b / a) X(-a) X(2 * a - 0.5) X(1 / b) X(a / 4) X(3 - b) \
    X(f * f / 3) X(a * f) X(a * I) X(CMPLX(creal(b), -cimag(f))) X(conj(a)) X(cabs(a)) X(carg(b)) \
    X(cexp(b)) X(clog(a)) X(csqrt(a)) X(csqrt(b)) X(cpow(a, b)) X(csin(b)) X(ccos(b)) X(cexpf(f)) \
    X((a == a) + 2 * (a == b) + 4 * (b != 1)) X((double)a) X((float complex)b) \
    X(sizeof conj(f) + sizeof(a * f) * I)
/* clang-format on */

typedef struct {
    int tag;
    float _Complex f;
} tagged;

#endif
