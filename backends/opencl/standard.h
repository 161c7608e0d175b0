/* What OpenCL C lacks of C's headers, or has otherwise. Compiled before every program. */
/* clang-format off */

#if FERRY_HAS_DOUBLE_
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define FERRY_IF_DOUBLE_(...) __VA_ARGS__
typedef double ferry_widest_;
#else
#define FERRY_IF_DOUBLE_(...)
#define double ferry_own_double /* an error on every driver; some would give a float instead */
typedef float ferry_widest_;
#undef M_PI
#undef M_E
#define M_PI M_PI_F
#define M_E M_E_F
#endif

#define FERRY_INLINE_ static inline __attribute__((__always_inline__, __unused__))
#define FERRY_OVERLOAD_ FERRY_INLINE_ __attribute__((__overloadable__))

typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define INT64_C(number) number##L
#define UINT64_C(number) number##UL

#ifndef NULL
#define NULL 0
#endif
#ifndef offsetof
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif

/* OpenCL's maths functions refuse an integer, or a float beside a double, as ambiguous. These
 * follow tgmath.h: floats alone give a float, and anything else a double. */
FERRY_OVERLOAD_ float ferry_real_(float x) { return x; }
FERRY_IF_DOUBLE_(FERRY_OVERLOAD_ double ferry_real_(double x) { return x; })
FERRY_OVERLOAD_ ferry_widest_ ferry_real_(int x) { return x; }
FERRY_OVERLOAD_ ferry_widest_ ferry_real_(uint x) { return x; }
FERRY_OVERLOAD_ ferry_widest_ ferry_real_(long x) { return x; }
FERRY_OVERLOAD_ ferry_widest_ ferry_real_(ulong x) { return x; }

#define FERRY_UNARY_(name, own) \
    FERRY_OVERLOAD_ float own(float x) { return name(x); } \
    FERRY_IF_DOUBLE_(FERRY_OVERLOAD_ double own(double x) { return name(x); })
#define FERRY_BINARY_(name, own) \
    FERRY_OVERLOAD_ float own(float x, float y) { return name(x, y); } \
    FERRY_IF_DOUBLE_(FERRY_OVERLOAD_ double own(double x, double y) { return name(x, y); } \
                     FERRY_OVERLOAD_ double own(double x, float y) { return own(x, (double)y); } \
                     FERRY_OVERLOAD_ double own(float x, double y) { return own((double)x, y); })

FERRY_UNARY_(sqrt, ferry_sqrt_) FERRY_UNARY_(cbrt, ferry_cbrt_) FERRY_UNARY_(exp, ferry_exp_)
FERRY_UNARY_(exp2, ferry_exp2_) FERRY_UNARY_(expm1, ferry_expm1_) FERRY_UNARY_(log, ferry_log_)
FERRY_UNARY_(log2, ferry_log2_) FERRY_UNARY_(log10, ferry_log10_) FERRY_UNARY_(log1p, ferry_log1p_)
FERRY_UNARY_(sin, ferry_sin_) FERRY_UNARY_(cos, ferry_cos_) FERRY_UNARY_(tan, ferry_tan_)
FERRY_UNARY_(asin, ferry_asin_) FERRY_UNARY_(acos, ferry_acos_) FERRY_UNARY_(atan, ferry_atan_)
FERRY_UNARY_(sinh, ferry_sinh_) FERRY_UNARY_(cosh, ferry_cosh_) FERRY_UNARY_(tanh, ferry_tanh_)
FERRY_UNARY_(asinh, ferry_asinh_) FERRY_UNARY_(acosh, ferry_acosh_)
FERRY_UNARY_(atanh, ferry_atanh_) FERRY_UNARY_(erf, ferry_erf_) FERRY_UNARY_(erfc, ferry_erfc_)
FERRY_UNARY_(tgamma, ferry_tgamma_) FERRY_UNARY_(lgamma, ferry_lgamma_)
FERRY_UNARY_(fabs, ferry_fabs_) FERRY_UNARY_(floor, ferry_floor_) FERRY_UNARY_(ceil, ferry_ceil_)
FERRY_UNARY_(trunc, ferry_trunc_) FERRY_UNARY_(round, ferry_round_) FERRY_UNARY_(rint, ferry_rint_)
FERRY_BINARY_(hypot, ferry_hypot_) FERRY_BINARY_(pow, ferry_pow_) FERRY_BINARY_(atan2, ferry_atan2_)
FERRY_BINARY_(fmod, ferry_fmod_) FERRY_BINARY_(remainder, ferry_remainder_)
FERRY_BINARY_(fmin, ferry_fmin_) FERRY_BINARY_(fmax, ferry_fmax_) FERRY_BINARY_(fdim, ferry_fdim_)
FERRY_BINARY_(copysign, ferry_copysign_) FERRY_BINARY_(nextafter, ferry_nextafter_)

FERRY_OVERLOAD_ float ferry_ldexp_(float x, int n) { return ldexp(x, n); }
FERRY_OVERLOAD_ float ferry_fma_(float x, float y, float z) { return fma(x, y, z); }
FERRY_IF_DOUBLE_(
    FERRY_OVERLOAD_ double ferry_ldexp_(double x, int n) { return ldexp(x, n); }
    FERRY_OVERLOAD_ double ferry_fma_(double x, double y, double z) { return fma(x, y, z); })
#define FERRY_FMA_(type, x, y, z) ferry_fma_((type)(x), (type)(y), (type)(z))

/* PoCL has made each name a macro already. */
#undef sqrt
#define sqrt(x) ferry_sqrt_(ferry_real_(x))
#define sqrtf(x) ferry_sqrt_((float)(x))
#undef cbrt
#define cbrt(x) ferry_cbrt_(ferry_real_(x))
#define cbrtf(x) ferry_cbrt_((float)(x))
#undef exp
#define exp(x) ferry_exp_(ferry_real_(x))
#define expf(x) ferry_exp_((float)(x))
#undef exp2
#define exp2(x) ferry_exp2_(ferry_real_(x))
#define exp2f(x) ferry_exp2_((float)(x))
#undef expm1
#define expm1(x) ferry_expm1_(ferry_real_(x))
#define expm1f(x) ferry_expm1_((float)(x))
#undef log
#define log(x) ferry_log_(ferry_real_(x))
#define logf(x) ferry_log_((float)(x))
#undef log2
#define log2(x) ferry_log2_(ferry_real_(x))
#define log2f(x) ferry_log2_((float)(x))
#undef log10
#define log10(x) ferry_log10_(ferry_real_(x))
#define log10f(x) ferry_log10_((float)(x))
#undef log1p
#define log1p(x) ferry_log1p_(ferry_real_(x))
#define log1pf(x) ferry_log1p_((float)(x))
#undef sin
#define sin(x) ferry_sin_(ferry_real_(x))
#define sinf(x) ferry_sin_((float)(x))
#undef cos
#define cos(x) ferry_cos_(ferry_real_(x))
#define cosf(x) ferry_cos_((float)(x))
#undef tan
#define tan(x) ferry_tan_(ferry_real_(x))
#define tanf(x) ferry_tan_((float)(x))
#undef asin
#define asin(x) ferry_asin_(ferry_real_(x))
#define asinf(x) ferry_asin_((float)(x))
#undef acos
#define acos(x) ferry_acos_(ferry_real_(x))
#define acosf(x) ferry_acos_((float)(x))
#undef atan
#define atan(x) ferry_atan_(ferry_real_(x))
#define atanf(x) ferry_atan_((float)(x))
#undef sinh
#define sinh(x) ferry_sinh_(ferry_real_(x))
#define sinhf(x) ferry_sinh_((float)(x))
#undef cosh
#define cosh(x) ferry_cosh_(ferry_real_(x))
#define coshf(x) ferry_cosh_((float)(x))
#undef tanh
#define tanh(x) ferry_tanh_(ferry_real_(x))
#define tanhf(x) ferry_tanh_((float)(x))
#undef asinh
#define asinh(x) ferry_asinh_(ferry_real_(x))
#define asinhf(x) ferry_asinh_((float)(x))
#undef acosh
#define acosh(x) ferry_acosh_(ferry_real_(x))
#define acoshf(x) ferry_acosh_((float)(x))
#undef atanh
#define atanh(x) ferry_atanh_(ferry_real_(x))
#define atanhf(x) ferry_atanh_((float)(x))
#undef erf
#define erf(x) ferry_erf_(ferry_real_(x))
#define erff(x) ferry_erf_((float)(x))
#undef erfc
#define erfc(x) ferry_erfc_(ferry_real_(x))
#define erfcf(x) ferry_erfc_((float)(x))
#undef tgamma
#define tgamma(x) ferry_tgamma_(ferry_real_(x))
#define tgammaf(x) ferry_tgamma_((float)(x))
#undef lgamma
#define lgamma(x) ferry_lgamma_(ferry_real_(x))
#define lgammaf(x) ferry_lgamma_((float)(x))
#undef fabs
#define fabs(x) ferry_fabs_(ferry_real_(x))
#define fabsf(x) ferry_fabs_((float)(x))
#undef floor
#define floor(x) ferry_floor_(ferry_real_(x))
#define floorf(x) ferry_floor_((float)(x))
#undef ceil
#define ceil(x) ferry_ceil_(ferry_real_(x))
#define ceilf(x) ferry_ceil_((float)(x))
#undef trunc
#define trunc(x) ferry_trunc_(ferry_real_(x))
#define truncf(x) ferry_trunc_((float)(x))
#undef round
#define round(x) ferry_round_(ferry_real_(x))
#define roundf(x) ferry_round_((float)(x))
#undef rint
#define rint(x) ferry_rint_(ferry_real_(x))
#define rintf(x) ferry_rint_((float)(x))
#undef hypot
#define hypot(x, y) ferry_hypot_(ferry_real_(x), ferry_real_(y))
#define hypotf(x, y) ferry_hypot_((float)(x), (float)(y))
#undef pow
#define pow(x, y) ferry_pow_(ferry_real_(x), ferry_real_(y))
#define powf(x, y) ferry_pow_((float)(x), (float)(y))
#undef atan2
#define atan2(x, y) ferry_atan2_(ferry_real_(x), ferry_real_(y))
#define atan2f(x, y) ferry_atan2_((float)(x), (float)(y))
#undef fmod
#define fmod(x, y) ferry_fmod_(ferry_real_(x), ferry_real_(y))
#define fmodf(x, y) ferry_fmod_((float)(x), (float)(y))
#undef remainder
#define remainder(x, y) ferry_remainder_(ferry_real_(x), ferry_real_(y))
#define remainderf(x, y) ferry_remainder_((float)(x), (float)(y))
#undef fmin
#define fmin(x, y) ferry_fmin_(ferry_real_(x), ferry_real_(y))
#define fminf(x, y) ferry_fmin_((float)(x), (float)(y))
#undef fmax
#define fmax(x, y) ferry_fmax_(ferry_real_(x), ferry_real_(y))
#define fmaxf(x, y) ferry_fmax_((float)(x), (float)(y))
#undef fdim
#define fdim(x, y) ferry_fdim_(ferry_real_(x), ferry_real_(y))
#define fdimf(x, y) ferry_fdim_((float)(x), (float)(y))
#undef copysign
#define copysign(x, y) ferry_copysign_(ferry_real_(x), ferry_real_(y))
#define copysignf(x, y) ferry_copysign_((float)(x), (float)(y))
#undef nextafter
#define nextafter(x, y) ferry_nextafter_(ferry_real_(x), ferry_real_(y))
#define nextafterf(x, y) ferry_nextafter_((float)(x), (float)(y))
#undef ldexp
#define ldexp(x, n) ferry_ldexp_(ferry_real_(x), (int)(n))
#define ldexpf(x, n) ferry_ldexp_((float)(x), (int)(n))
#undef fma
#define fma(x, y, z) \
    FERRY_FMA_(__typeof__(ferry_real_(x) + ferry_real_(y) + ferry_real_(z)), x, y, z)
#define fmaf(x, y, z) FERRY_FMA_(float, x, y, z)
