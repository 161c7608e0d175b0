/* What include/ferry/kernel/standard.h asks of OpenCL C. Compiled before every program. */
/* clang-format off */

#if FERRY_HAS_DOUBLE_
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define FERRY_IF_DOUBLE_(...) __VA_ARGS__
#define FERRY_WIDEST_(number) number
typedef double ferry_widest_;
#else
#define FERRY_IF_DOUBLE_(...)
#define FERRY_WIDEST_(number) number##f
#define double ferry_own_double /* an error on every driver; some would give a float instead */
typedef float ferry_widest_;
#endif

#define FERRY_INLINE_ static inline FERRY_ALWAYS_ __attribute__((__unused__))
#define FERRY_RARE_ static inline __attribute__((__unused__))
#define FERRY_OVERLOAD_ FERRY_INLINE_ __attribute__((__overloadable__))
#define FERRY_EACH_SPACE_(X) X(__private) X(__global) X(__local)
#define FERRY_SIGNED_
#define FERRY_LONG_LONG_ long
#define FERRY_TYPEOF_(x) __typeof__(x)

typedef int wchar_t;

/* The compilers' own are calls of as_float, a name that a program may take. */
#undef INFINITY
#undef NAN
#define INFINITY __builtin_huge_valf()
#define NAN (0.0f / 0.0f)

#ifndef NULL
#define NULL 0
#endif
#ifndef offsetof
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif

/* PoCL's maths converts an argument to an integer before it looks at its size. For a large constant
 * the optimiser sees that this is undefined, and drops the whole kernel. So it does not see those,
 * and the processor's own instructions round. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define FERRY_OPERAND_(x) \
    (__builtin_constant_p(x) && !(x > -1e6f && x < 1e6f) \
         ? ({ volatile __typeof__(x) hidden = x; hidden; }) : x)
/* A NaN such as log2(-3.0) becomes a constant only once PoCL has linked its library, too late for
 * that test. So the functions that convert it are not called for one. */
#define FERRY_NAN_PASSES_(T, name, own) \
    FERRY_OVERLOAD_ T own(T x) { return x != x ? x : name(x); }
#define FERRY_GUARD_(name, own) \
    FERRY_NAN_PASSES_(float, name, own) FERRY_IF_DOUBLE_(FERRY_NAN_PASSES_(double, name, own))
FERRY_GUARD_(exp, ferry_guarded_exp_) FERRY_GUARD_(exp2, ferry_guarded_exp2_)
FERRY_GUARD_(expm1, ferry_guarded_expm1_) FERRY_GUARD_(sinh, ferry_guarded_sinh_)
FERRY_GUARD_(cosh, ferry_guarded_cosh_) FERRY_GUARD_(tanh, ferry_guarded_tanh_)
FERRY_GUARD_(tgamma, ferry_guarded_tgamma_)
#define exp(x) ferry_guarded_exp_(x)
#define exp2(x) ferry_guarded_exp2_(x)
#define expm1(x) ferry_guarded_expm1_(x)
#define sinh(x) ferry_guarded_sinh_(x)
#define cosh(x) ferry_guarded_cosh_(x)
#define tanh(x) ferry_guarded_tanh_(x)
#define tgamma(x) ferry_guarded_tgamma_(x)
#define modf(x, whole) (*(whole) = trunc(x), copysign(isinf(x) ? 0 : x - *(whole), x))
#if defined(__SSE4_1__) || defined(__aarch64__)
#define FERRY_ROUNDING_(name, x) \
    __builtin_choose_expr(sizeof(x) == 4, __builtin_##name##f(x), __builtin_##name(x))
#define floor(x) FERRY_ROUNDING_(floor, x)
#define ceil(x) FERRY_ROUNDING_(ceil, x)
#define trunc(x) FERRY_ROUNDING_(trunc, x)
#define rint(x) FERRY_ROUNDING_(rint, x)
#define round(x) FERRY_ROUNDING_(round, x)
#endif
#else
#define FERRY_OPERAND_(x) x
#endif

/* NVIDIA's remainder never returns for a float whose logarithm rounds to 128. Its remquo does. */
#ifdef __NV_CL_C_VERSION
#define remainder(x, y) ({ int quotient; remquo(x, y, &quotient); })
#endif

FERRY_OVERLOAD_ float ferry_real_(float x) { return x; }
FERRY_IF_DOUBLE_(FERRY_OVERLOAD_ double ferry_real_(double x) { return x; })
FERRY_OVERLOAD_ ferry_widest_ ferry_real_(int x) { return x; }
FERRY_OVERLOAD_ ferry_widest_ ferry_real_(uint x) { return x; }
FERRY_OVERLOAD_ ferry_widest_ ferry_real_(long x) { return x; }
FERRY_OVERLOAD_ ferry_widest_ ferry_real_(ulong x) { return x; }
