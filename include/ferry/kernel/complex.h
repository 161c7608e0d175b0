/* Complex numbers, as CUDA C++ and OpenCL C get them. The CPU has C's. The core puts this text
 * before a program that names a complex type, so that other programs need no more of a compiler
 * than OpenCL C promises. It is not installed.
 *
 * Each language first defines the type FERRY_COMPLEX_(real), with ferry_cmplx_ to make one and
 * ferry_creal_ and ferry_cimag_ to take it apart, and what a sum needs of its dialect.
 */
/* clang-format off */

/* The parts of a quotient. Dividing by the larger part of the divisor first avoids an overflow. */
#define FERRY_QUOTIENT_(T) \
    FERRY_OVERLOAD_ FERRY_COMPLEX_(T) ferry_quotient_(T a, T b, T c, T d) \
    { \
        if (c == 0 && d == 0) \
            return ferry_cmplx_(a / c, b / c); \
        if (fabs(c) >= fabs(d)) { \
            const T ratio = d / c, size = c + d * ratio; \
            return ferry_cmplx_((a + b * ratio) / size, (b - a * ratio) / size); \
        } \
        const T ratio = c / d, size = c * ratio + d; \
        return ferry_cmplx_((a * ratio + b) / size, (b * ratio - a) / size); \
    }

#undef FERRY_IS_COMPLEX_

#ifdef __cplusplus

/* The core spells `double _Complex` as ferry_complex_<double>. */
template <class T> struct ferry_complex_;
template <class T> constexpr bool ferry_is_complex_ = false;
template <class T> constexpr bool ferry_is_complex_<ferry_complex_<T>> = true;
#define FERRY_IS_COMPLEX_(type) (ferry_is_complex_<ferry_value_<type>>)
#define FERRY_COMPLEX_(T) ferry_complex_<T>
typedef ferry_complex_<float> ferry_complex_float_;
typedef ferry_complex_<double> ferry_complex_widest_;

template <class T> struct ferry_complex_ {
    T real_, imaginary_;

    ferry_complex_() = default;
    template <class U> requires(ferry_code_<U> < 12)
    constexpr FERRY_INLINE_ ferry_complex_(U real, T imaginary = 0)
        : real_((T)real), imaginary_(imaginary) {}
    template <class U> constexpr FERRY_INLINE_ ferry_complex_(ferry_complex_<U> other)
        : real_((T)other.real_), imaginary_((T)other.imaginary_) {}
    template <class U> requires(ferry_code_<U> < 11) explicit constexpr FERRY_INLINE_ operator U() const
    {
        return (U)real_;
    }
    explicit constexpr FERRY_INLINE_ operator bool() const { return real_ != 0 || imaginary_ != 0; }
    constexpr FERRY_INLINE_ ferry_complex_ operator+() const { return *this; }
    constexpr FERRY_INLINE_ ferry_complex_ operator-() const { return {-real_, -imaginary_}; }
};

template <class T> constexpr FERRY_INLINE_ ferry_complex_<T> ferry_cmplx_(T real, T imaginary)
{
    return {real, imaginary};
}
template <class T> FERRY_INLINE_ T ferry_creal_(ferry_complex_<T> z) { return z.real_; }
template <class T> FERRY_INLINE_ T ferry_cimag_(ferry_complex_<T> z) { return z.imaginary_; }
template <class T> FERRY_INLINE_ ferry_complex_<T> ferry_as_complex_(ferry_complex_<T> z) { return z; }
template <class T> FERRY_INLINE_ auto ferry_as_complex_(T x)
{
    return ferry_complex_<decltype(ferry_real_(x))>(x);
}
#define FERRY_AS_COMPLEX_(z) ferry_as_complex_(z)

FERRY_QUOTIENT_(float) FERRY_QUOTIENT_(double)

/* The operands are a + bi and c + di. As in C, a real one has no imaginary part to compute with. */
#define FERRY_COMPLEX_CASE_(sign, Left, Right, real, take, result) \
    template <class A, class B> requires(ferry_code_<real> < 12) \
    constexpr FERRY_INLINE_ auto operator sign(Left x, Right y) \
    { \
        typedef decltype(A() + B()) T; \
        const T FERRY_OPEN_ take; \
        return result; \
    }
#define FERRY_COMPLEX_OPERATOR_(sign, both, left, right) \
    FERRY_COMPLEX_CASE_(sign, ferry_complex_<A>, ferry_complex_<B>, A, \
                        (a = x.real_, b = x.imaginary_, c = y.real_, d = y.imaginary_), both) \
    FERRY_COMPLEX_CASE_(sign, ferry_complex_<A>, B, B, (a = x.real_, b = x.imaginary_, c = y), left) \
    FERRY_COMPLEX_CASE_(sign, A, ferry_complex_<B>, A, (a = x, c = y.real_, d = y.imaginary_), right)
FERRY_COMPLEX_OPERATOR_(+, ferry_cmplx_(a + c, b + d), ferry_cmplx_(a + c, b), ferry_cmplx_(a + c, d))
FERRY_COMPLEX_OPERATOR_(-, ferry_cmplx_(a - c, b - d), ferry_cmplx_(a - c, b), ferry_cmplx_(a - c, -d))
FERRY_COMPLEX_OPERATOR_(*, ferry_cmplx_(a * c - b * d, a * d + b * c), ferry_cmplx_(a * c, b * c),
                        ferry_cmplx_(a * c, a * d))
FERRY_COMPLEX_OPERATOR_(/, ferry_quotient_(a, b, c, d), ferry_cmplx_(a / c, b / c),
                        ferry_quotient_(a, (T)0, c, d))
FERRY_COMPLEX_OPERATOR_(==, a == c && b == d, a == c && b == 0, a == c && d == 0)
FERRY_COMPLEX_OPERATOR_(!=, a != c || b != d, a != c || b != 0, a != c || d != 0)

#define FERRY_COMPLEX_UPDATE_(sign) \
    template <class T, class U> FERRY_INLINE_ ferry_complex_<T> &operator sign##=(ferry_complex_<T> &z, U x) \
    { \
        return z = z sign x; \
    }
FERRY_COMPLEX_UPDATE_(+) FERRY_COMPLEX_UPDATE_(-) FERRY_COMPLEX_UPDATE_(*) FERRY_COMPLEX_UPDATE_(/)

template <class Operation, int lanes, class T>
FERRY_INLINE_ ferry_complex_<T> ferry_team_(ferry_complex_<T> z)
{
    return {ferry_team_<Operation, lanes>(z.real_), ferry_team_<Operation, lanes>(z.imaginary_)};
}

template <class T> struct ferry_reduction_<ferry_SUM_, ferry_complex_<T>> {
    static constexpr int slots = 2;
    ferry_reduction_<ferry_SUM_, T> real, imaginary;

    FERRY_INLINE_ ferry_reduction_(ferry_complex_<T> total, ferry_complex_<T> *target)
        : real{total.real_, &target->real_}, imaginary{total.imaginary_, &target->imaginary_} {}
    FERRY_INLINE_ void close() { combine(); }
    FERRY_INLINE_ void combine() { real.combine(), imaginary.combine(); }
    FERRY_INLINE_ void store(bool leads) const { real.store(leads), imaginary.store(leads); }
    FERRY_INLINE_ void leave(unsigned long long *partials) const
    {
        real.leave(partials), imaginary.leave(partials + ferry_blocks_());
    }
    FERRY_INLINE_ void gather(const unsigned long long *partials)
    {
        real.gather(partials), imaginary.gather(partials + ferry_blocks_());
    }
};

#define CMPLX(x, y) ferry_cmplx_((double)(x), (double)(y))
#define CMPLXF(x, y) ferry_cmplx_((float)(x), (float)(y))

#else

/* OpenCL's compilers are all Clang, which keeps C's complex types. It calls the two functions with
 * C's reserved names for a product that came out as NaN, and for each quotient. Intel's for CPUs
 * calls them in a way that OpenCL C cannot answer, so it is told to use the plain formulas. */
#ifdef __INTEL_LLVM_COMPILER
#pragma STDC CX_LIMITED_RANGE ON
#endif
typedef float _Complex ferry_complex_float_;
#if FERRY_HAS_DOUBLE_
typedef double _Complex ferry_complex_widest_;
#else
typedef float _Complex ferry_complex_widest_;
#endif
#define FERRY_IS_COMPLEX_(type) \
    (FERRY_IS_(type, ferry_complex_float_) || FERRY_IS_(type, ferry_complex_widest_))
#define FERRY_COMPLEX_(T) T _Complex
#define FERRY_AS_COMPLEX_(z) \
    ((__typeof__(ferry_cmplx_(ferry_real_(__real__(z)), ferry_real_(__real__(z)))))(z))

#define FERRY_COMPLEX_OF_(T, multiply, divide) \
    FERRY_OVERLOAD_ T _Complex ferry_cmplx_(T real, T imaginary) \
    { \
        const T _Complex z = {real, imaginary}; \
        return z; \
    } \
    FERRY_OVERLOAD_ T ferry_creal_(T _Complex z) { return __real__ z; } \
    FERRY_OVERLOAD_ T ferry_cimag_(T _Complex z) { return __imag__ z; } \
    FERRY_QUOTIENT_(T) \
    T _Complex multiply(T a, T b, T c, T d) { return ferry_cmplx_(a * c - b * d, a * d + b * c); } \
    T _Complex divide(T a, T b, T c, T d) { return ferry_quotient_(a, b, c, d); } \
    FERRY_OVERLOAD_ T _Complex ferry_SUM_(T _Complex a, T _Complex b) { return a + b; } \
    FERRY_OVERLOAD_ T _Complex ferry_identity_SUM_(T _Complex z) { return 0; } \
    FERRY_OVERLOAD_ T _Complex ferry_fold_SUM_(T _Complex z, __local unsigned long *scratch, \
                                               int lanes, int takers, bool in_body) \
    { \
        const T real = ferry_fold_SUM_(ferry_creal_(z), scratch, lanes, takers, in_body); \
        return ferry_cmplx_(real, ferry_fold_SUM_(ferry_cimag_(z), scratch, lanes, takers, in_body)); \
    } \
    FERRY_PARTIAL_(T _Complex) FERRY_GATHER_(T _Complex, SUM_)
FERRY_COMPLEX_OF_(float, __mulsc3, __divsc3)
FERRY_IF_DOUBLE_(FERRY_COMPLEX_OF_(double, __muldc3, __divdc3))

#define CMPLX(x, y) ((ferry_complex_widest_){(ferry_widest_)(x), (ferry_widest_)(y)})
#define CMPLXF(x, y) ((ferry_complex_float_){(float)(x), (float)(y)})

#endif

#define FERRY_COMPLEX_FUNCTIONS_(T) \
    FERRY_OVERLOAD_ FERRY_COMPLEX_(T) ferry_conj_(FERRY_COMPLEX_(T) z) \
    { \
        return ferry_cmplx_(ferry_creal_(z), -ferry_cimag_(z)); \
    } \
    FERRY_OVERLOAD_ T ferry_cabs_(FERRY_COMPLEX_(T) z) \
    { \
        return hypot(ferry_creal_(z), ferry_cimag_(z)); \
    } \
    FERRY_OVERLOAD_ T ferry_carg_(FERRY_COMPLEX_(T) z) \
    { \
        return atan2(ferry_cimag_(z), ferry_creal_(z)); \
    } \
    FERRY_OVERLOAD_ FERRY_COMPLEX_(T) ferry_cexp_(FERRY_COMPLEX_(T) z) \
    { \
        const T size = exp(ferry_creal_(z)), y = ferry_cimag_(z); \
        return ferry_cmplx_(size * cos(y), y == 0 ? y : size * sin(y)); \
    } \
    FERRY_OVERLOAD_ FERRY_COMPLEX_(T) ferry_clog_(FERRY_COMPLEX_(T) z) \
    { \
        return ferry_cmplx_(log(ferry_cabs_(z)), ferry_carg_(z)); \
    } \
    FERRY_OVERLOAD_ FERRY_COMPLEX_(T) ferry_csqrt_(FERRY_COMPLEX_(T) z) \
    { \
        const T x = ferry_creal_(z), y = ferry_cimag_(z); \
        const T large = sqrt(ferry_cabs_(z) / 2 + fabs(x) / 2); \
        const T small = large == 0 ? 0 : fabs(y) / (2 * large); \
        return ferry_cmplx_(x < 0 ? small : large, copysign(x < 0 ? large : small, y)); \
    } \
    FERRY_OVERLOAD_ FERRY_COMPLEX_(T) ferry_cpow_(FERRY_COMPLEX_(T) z, FERRY_COMPLEX_(T) power) \
    { \
        if (z == 0 && ferry_creal_(power) > 0) \
            return 0; \
        return ferry_cexp_(power * ferry_clog_(z)); \
    } \
    FERRY_OVERLOAD_ FERRY_COMPLEX_(T) ferry_csin_(FERRY_COMPLEX_(T) z) \
    { \
        const T x = ferry_creal_(z), y = ferry_cimag_(z); \
        return ferry_cmplx_(sin(x) * cosh(y), cos(x) * sinh(y)); \
    } \
    FERRY_OVERLOAD_ FERRY_COMPLEX_(T) ferry_ccos_(FERRY_COMPLEX_(T) z) \
    { \
        const T x = ferry_creal_(z), y = ferry_cimag_(z); \
        return ferry_cmplx_(cos(x) * cosh(y), -sin(x) * sinh(y)); \
    }
FERRY_COMPLEX_FUNCTIONS_(float)
FERRY_IF_DOUBLE_(FERRY_COMPLEX_FUNCTIONS_(double))

/* As with tgmath.h, four of these keep the precision of their argument. The rest take doubles. */
#define FERRY_WIDE_(z) ((ferry_complex_widest_)(z))
#define FERRY_NARROW_(z) ((ferry_complex_float_)(z))
#define creal(z) ferry_creal_(FERRY_AS_COMPLEX_(z))
#define cimag(z) ferry_cimag_(FERRY_AS_COMPLEX_(z))
#define conj(z) ferry_conj_(FERRY_AS_COMPLEX_(z))
#define carg(z) ferry_carg_(FERRY_AS_COMPLEX_(z))
#define cabs(z) ferry_cabs_(FERRY_WIDE_(z))
#define cexp(z) ferry_cexp_(FERRY_WIDE_(z))
#define clog(z) ferry_clog_(FERRY_WIDE_(z))
#define csqrt(z) ferry_csqrt_(FERRY_WIDE_(z))
#define csin(z) ferry_csin_(FERRY_WIDE_(z))
#define ccos(z) ferry_ccos_(FERRY_WIDE_(z))
#define cpow(z, power) ferry_cpow_(FERRY_WIDE_(z), FERRY_WIDE_(power))
#define crealf(z) ferry_creal_(FERRY_NARROW_(z))
#define cimagf(z) ferry_cimag_(FERRY_NARROW_(z))
#define conjf(z) ferry_conj_(FERRY_NARROW_(z))
#define cargf(z) ferry_carg_(FERRY_NARROW_(z))
#define cabsf(z) ferry_cabs_(FERRY_NARROW_(z))
#define cexpf(z) ferry_cexp_(FERRY_NARROW_(z))
#define clogf(z) ferry_clog_(FERRY_NARROW_(z))
#define csqrtf(z) ferry_csqrt_(FERRY_NARROW_(z))
#define csinf(z) ferry_csin_(FERRY_NARROW_(z))
#define ccosf(z) ferry_ccos_(FERRY_NARROW_(z))
#define cpowf(z, power) ferry_cpow_(FERRY_NARROW_(z), FERRY_NARROW_(power))
