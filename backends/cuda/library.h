/* What kernels may call on CUDA: the C headers, which NVRTC lacks, minima, maxima and atomics. This
 * is CUDA C++, and part of the prelude. */
/* clang-format off */
#define FERRY_INLINE_ __device__ __forceinline__

#define restrict __restrict__
#define _Bool bool
#define _Static_assert static_assert
#define _Alignas alignas
#define _Alignof alignof

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
typedef long ptrdiff_t;

#define INT64_C(value) value##L
#define UINT64_C(value) value##UL
#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-INT32_MAX - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295U
#define INT64_MIN (-INT64_MAX - 1)
#define INT64_MAX 9223372036854775807L
#define UINT64_MAX 18446744073709551615UL
#define INT_MIN INT32_MIN
#define INT_MAX INT32_MAX
#define UINT_MAX UINT32_MAX
#define CHAR_BIT 8
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define FLT_EPSILON 0x1p-23f
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_EPSILON 0x1p-52
#if __CUDACC_VER_MAJOR__ == 12 /* its early releases have no bit cast */
#define INFINITY (1.0f / 0.0f)
#define NAN (-(0.0f / 0.0f))
#else
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#endif
#define M_PI 3.14159265358979323846
#define M_E 2.7182818284590452354
#ifndef NULL
#define NULL nullptr
#endif
#ifndef offsetof
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#endif

/* Types. */

template <class T> struct ferry_plain_ { typedef T type; };
template <class T> struct ferry_plain_<const T> : ferry_plain_<T> {};
template <class T> struct ferry_plain_<volatile T> : ferry_plain_<T> {};
template <class T> struct ferry_plain_<const volatile T> : ferry_plain_<T> {};
template <class T> using ferry_value_ = typename ferry_plain_<T>::type;

template <class T, bool = __is_enum(T)> constexpr unsigned ferry_code_ = 12;
template <class T> constexpr unsigned ferry_code_<T, true> = ferry_code_<__underlying_type(T)>;
template <> constexpr unsigned ferry_code_<char> = (char)-1 < 0 ? 1 : 2;
template <> constexpr unsigned ferry_code_<int8_t> = 1;
template <> constexpr unsigned ferry_code_<uint8_t> = 2;
template <> constexpr unsigned ferry_code_<int16_t> = 3;
template <> constexpr unsigned ferry_code_<uint16_t> = 4;
template <> constexpr unsigned ferry_code_<int32_t> = 5;
template <> constexpr unsigned ferry_code_<uint32_t> = 6;
template <> constexpr unsigned ferry_code_<int64_t> = 7;
template <> constexpr unsigned ferry_code_<uint64_t> = 8;
template <> constexpr unsigned ferry_code_<long long> = 7;
template <> constexpr unsigned ferry_code_<unsigned long long> = 8;
template <> constexpr unsigned ferry_code_<float> = 9;
template <> constexpr unsigned ferry_code_<double> = 10;
template <> constexpr unsigned ferry_code_<bool> = 11;
#define FERRY_TYPE_CODE_(type) (ferry_code_<ferry_value_<type>>)

template <class T> constexpr bool ferry_is_real_ = ferry_code_<T> == 9 || ferry_code_<T> == 10;

/* Maths. NVRTC overloads on float and double, which leaves integers and mixtures ambiguous. As in
 * C, those are computed in double. */

#define FERRY_WIDEN1_(name) \
    template <class A> FERRY_INLINE_ auto name(A a) { return name((double)a); }
#define FERRY_WIDEN2_(name) \
    template <class A, class B> FERRY_INLINE_ double name(A a, B b) \
    { return name((double)a, (double)b); }

FERRY_WIDEN1_(sqrt) FERRY_WIDEN1_(cbrt) FERRY_WIDEN1_(exp) FERRY_WIDEN1_(exp2) FERRY_WIDEN1_(expm1)
FERRY_WIDEN1_(log) FERRY_WIDEN1_(log2) FERRY_WIDEN1_(log10) FERRY_WIDEN1_(log1p)
FERRY_WIDEN1_(sin) FERRY_WIDEN1_(cos) FERRY_WIDEN1_(tan)
FERRY_WIDEN1_(asin) FERRY_WIDEN1_(acos) FERRY_WIDEN1_(atan)
FERRY_WIDEN1_(sinh) FERRY_WIDEN1_(cosh) FERRY_WIDEN1_(tanh)
FERRY_WIDEN1_(asinh) FERRY_WIDEN1_(acosh) FERRY_WIDEN1_(atanh)
FERRY_WIDEN1_(erf) FERRY_WIDEN1_(erfc) FERRY_WIDEN1_(tgamma) FERRY_WIDEN1_(lgamma)
FERRY_WIDEN1_(fabs) FERRY_WIDEN1_(floor) FERRY_WIDEN1_(ceil) FERRY_WIDEN1_(trunc)
FERRY_WIDEN1_(round) FERRY_WIDEN1_(rint)
FERRY_WIDEN2_(hypot) FERRY_WIDEN2_(pow) FERRY_WIDEN2_(atan2) FERRY_WIDEN2_(fmod)
FERRY_WIDEN2_(remainder) FERRY_WIDEN2_(fmin) FERRY_WIDEN2_(fmax) FERRY_WIDEN2_(fdim)
FERRY_WIDEN2_(copysign) FERRY_WIDEN2_(nextafter)

template <class A, class B, class C> FERRY_INLINE_ double fma(A a, B b, C c)
{
    return fma((double)a, (double)b, (double)c);
}

template <class A> FERRY_INLINE_ double ldexp(A a, int exponent)
{
    return ldexp((double)a, exponent);
}

template <class A, class B> FERRY_INLINE_ auto ferry_min(A first, B second)
{
    const decltype(first + second) a = first, b = second;
    return a < b || a != a ? a : b;
}

template <class A, class B> FERRY_INLINE_ auto ferry_max(A first, B second)
{
    const decltype(first + second) a = first, b = second;
    return a > b || a != a ? a : b;
}

/* Atomics. The hardware's take unsigned words, and for some operations signed or real ones. */

template <int bytes, bool is_signed> struct ferry_integer_;
template <> struct ferry_integer_<4, false> { typedef unsigned type; };
template <> struct ferry_integer_<4, true> { typedef int type; };
template <> struct ferry_integer_<8, false> { typedef unsigned long long type; };
template <> struct ferry_integer_<8, true> { typedef long long type; };
template <class T> using ferry_word_ = typename ferry_integer_<sizeof(T), false>::type;
template <class T> using ferry_ordered_ = typename ferry_integer_<sizeof(T), ((T)-1 < 0)>::type;

template <class To, class From> FERRY_INLINE_ To ferry_bits_(From from)
{
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <class T> FERRY_INLINE_ ferry_value_<T> ferry_atomic_load(T *p)
{
    return ferry_bits_<ferry_value_<T>>(*(const volatile ferry_word_<T> *)p);
}

template <class T> FERRY_INLINE_ void ferry_atomic_store(T *p, ferry_value_<T> x)
{
    *(volatile ferry_word_<T> *)p = ferry_bits_<ferry_word_<T>>(x);
}

template <class T> FERRY_INLINE_ T ferry_atomic_exchange(T *p, ferry_value_<T> x)
{
    return ferry_bits_<T>(atomicExch((ferry_word_<T> *)p, ferry_bits_<ferry_word_<T>>(x)));
}

template <class T>
FERRY_INLINE_ T ferry_atomic_compare_exchange(T *p, ferry_value_<T> expected, ferry_value_<T> x)
{
    typedef ferry_word_<T> word;
    return ferry_bits_<T>(atomicCAS((word *)p, ferry_bits_<word>(expected), ferry_bits_<word>(x)));
}

/* Writes nothing if the update changes nothing, which is the usual case for an extreme. */
template <class T, class Update> FERRY_INLINE_ T ferry_atomic_update_(T *p, Update update)
{
    typedef ferry_word_<T> word;
    word seen = ferry_bits_<word>(ferry_atomic_load(p));
    for (;;) {
        const word old = seen;
        const word next = ferry_bits_<word>(update(ferry_bits_<T>(old)));
        if (next == old || (seen = atomicCAS((word *)p, old, next)) == old)
            return ferry_bits_<T>(old);
    }
}

template <class T> FERRY_INLINE_ T ferry_atomic_add(T *p, ferry_value_<T> x)
{
    if constexpr (!ferry_is_real_<T>)
        return (T)atomicAdd((ferry_word_<T> *)p, (ferry_word_<T>)x);
    else if constexpr (sizeof(T) == 4 || __CUDA_ARCH__ >= 600)
        return atomicAdd(p, x);
    else
        return ferry_atomic_update_(p, [x](T old) { return old + x; });
}

template <class T> FERRY_INLINE_ T ferry_atomic_min(T *p, ferry_value_<T> x)
{
    if constexpr (ferry_is_real_<T>)
        return ferry_atomic_update_(p, [x](T old) { return ferry_min(old, x); });
    else
        return (T)atomicMin((ferry_ordered_<T> *)p, (ferry_ordered_<T>)x);
}

template <class T> FERRY_INLINE_ T ferry_atomic_max(T *p, ferry_value_<T> x)
{
    if constexpr (ferry_is_real_<T>)
        return ferry_atomic_update_(p, [x](T old) { return ferry_max(old, x); });
    else
        return (T)atomicMax((ferry_ordered_<T> *)p, (ferry_ordered_<T>)x);
}
