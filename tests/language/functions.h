/* The manual's maths, as calls on x and y, which lie between 0 and 1. F adds a suffix or none. */
#ifndef TESTS_LANGUAGE_FUNCTIONS_H
#define TESTS_LANGUAGE_FUNCTIONS_H

/* clang-format off */
#define FUNCTIONS(X, F) \
    X(F(sqrt)(x)) X(F(cbrt)(x)) X(F(hypot)(x, y)) X(F(exp)(x)) X(F(exp2)(x)) X(F(expm1)(x)) \
    X(F(log)(x)) X(F(log2)(x)) X(F(log10)(x)) X(F(log1p)(x)) X(F(pow)(x, y)) X(F(sin)(x)) \
    X(F(cos)(x)) X(F(tan)(x)) X(F(asin)(x)) X(F(acos)(x)) X(F(atan)(x)) X(F(atan2)(x, y)) \
    X(F(sinh)(x)) X(F(cosh)(x)) X(F(tanh)(x)) X(F(asinh)(x)) X(F(acosh)(x + 1)) X(F(atanh)(x)) \
    X(F(erf)(x)) X(F(erfc)(x)) X(F(tgamma)(x)) X(F(lgamma)(x)) X(F(fabs)(-x)) X(F(floor)(-x)) \
    X(F(ceil)(x)) X(F(trunc)(x + 1)) X(F(round)(x)) X(F(rint)(x)) X(F(fmod)(x, y)) \
    X(F(remainder)(x, y)) X(F(fmin)(x, y)) X(F(fmax)(x, y)) X(F(fdim)(x, y)) X(F(fma)(x, y, x)) \
    X(F(copysign)(x, -y)) X(F(ldexp)(x, 3)) X(F(nextafter)(x, y)) \
    X(!isnan(x)) X(!isinf(x)) X(!isfinite(x)) X(!signbit(-x))
/* clang-format on */

#define PLAIN(name) name
#define SUFFIXED(name) name##f

#endif
