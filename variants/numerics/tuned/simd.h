/* The vector type of one build of the loops. REAL_BITS and the compiler's target select it. */
#ifndef TUNED_SIMD_H
#define TUNED_SIMD_H

#include "numerics/loops.h"
#include "numerics/sizes.h"

#include <math.h>
#include <sleef.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

#if REAL_BITS == 64
typedef double real;
typedef int64_t real_bits;
#define BY_PRECISION(wide, narrow) wide
#else
typedef float real;
typedef int32_t real_bits;
#define BY_PRECISION(wide, narrow) narrow
#endif

/* Left undefined where SLEEF has no vectors. VECTOR_BYTES comes from the build, so that -march changes nothing. */
#if VECTOR_BYTES == 64
#define SLEEF(name, accuracy) BY_PRECISION(Sleef_##name##d8_##accuracy##avx512f, Sleef_##name##f16_##accuracy##avx512f)
#define INTRINSIC(name) BY_PRECISION(_mm512_##name##_pd, _mm512_##name##_ps)
#elif VECTOR_BYTES == 32
#define SLEEF(name, accuracy) BY_PRECISION(Sleef_##name##d4_##accuracy##avx2, Sleef_##name##f8_##accuracy##avx2)
#define INTRINSIC(name) BY_PRECISION(_mm256_##name##_pd, _mm256_##name##_ps)
#elif defined(__SSE2__) || defined(__aarch64__)
#define SLEEF(name, accuracy) BY_PRECISION(Sleef_##name##d2_##accuracy, Sleef_##name##f4_##accuracy)
#endif

typedef real vector __attribute__((vector_size(VECTOR_BYTES)));
typedef real_bits vector_bits __attribute__((vector_size(VECTOR_BYTES)));

enum { LANES = VECTOR_BYTES / sizeof(real) };

INLINE const real *view_row(rfb_view view, size_t row)
{
    return (const real *)view.data + row * view.stride;
}

INLINE real *matrix_row(rfb_matrix matrix, size_t row)
{
    return (real *)matrix.data + row * matrix.stride;
}

INLINE vector splat(real value)
{
    return value - (vector){0};
}

/* The first `count` lanes, with zeros after. Called with the constant LANES, these are single moves. */
INLINE vector load(const real *from, size_t count)
{
#if VECTOR_BYTES == 64
    if (!__builtin_constant_p(count))
        return INTRINSIC(maskz_loadu)((1U << count) - 1, from);
#endif
    vector value = {0};
    memcpy(&value, from, count * sizeof(real));
    return value;
}

INLINE void store(real *to, vector value, size_t count)
{
#if VECTOR_BYTES == 64
    if (!__builtin_constant_p(count)) {
        INTRINSIC(mask_storeu)(to, (1U << count) - 1, value);
        return;
    }
#endif
    memcpy(to, &value, count * sizeof(real));
}

INLINE vector_bits lane_numbers(void)
{
    vector_bits numbers = {0};
    UNROLL
    for (int i = 0; i < LANES; i++)
        numbers[i] = i;
    return numbers;
}

/* Lane i of the result is lane indices[i] of a followed by b. */
INLINE vector shuffle(vector a, vector b, vector_bits indices)
{
#ifdef __clang__
    vector result = {0};
    UNROLL
    for (int i = 0; i < LANES; i++)
        result[i] = indices[i] < LANES ? a[indices[i]] : b[indices[i] - LANES];
    return result;
#else
    return __builtin_shuffle(a, b, indices);
#endif
}

INLINE vector choose(vector_bits mask, vector yes, vector no)
{
    return (vector)((mask & (vector_bits)yes) | (~mask & (vector_bits)no));
}

INLINE vector magnitude(vector value)
{
    return (vector)((vector_bits)value & ~(vector_bits)splat((real)-0.0));
}

INLINE bool any_greater(vector a, vector b)
{
#if VECTOR_BYTES == 64
    return BY_PRECISION(_mm512_cmp_pd_mask, _mm512_cmp_ps_mask)(a, b, _CMP_GT_OQ) != 0;
#elif VECTOR_BYTES == 32
    return INTRINSIC(movemask)((vector)(a > b)) != 0;
#else
    typedef uint64_t halves __attribute__((vector_size(16)));
    halves greater = (halves)(a > b);
    return (greater[0] | greater[1]) != 0;
#endif
}

INLINE real sum_lanes(vector value)
{
    UNROLL
    for (int distance = LANES / 2; distance; distance /= 2)
        value += shuffle(value, value, lane_numbers() ^ distance);
    return value[0];
}

INLINE vector each_lane(real (*function)(real), vector value)
{
    UNROLL
    for (int i = 0; i < LANES; i++)
        value[i] = function(value[i]);
    return value;
}

INLINE vector vector_sqrt(vector value)
{
#ifdef INTRINSIC
    return INTRINSIC(sqrt)(value);
#else
    return each_lane(BY_PRECISION(sqrt, sqrtf), value);
#endif
}

INLINE vector vector_exp(vector value)
{
#ifdef SLEEF
    return SLEEF(exp, u10)(value);
#else
    return each_lane(BY_PRECISION(exp, expf), value);
#endif
}

INLINE vector vector_acos(vector value)
{
#ifdef SLEEF
    return SLEEF(acos, u35)(value);
#else
    return each_lane(BY_PRECISION(acos, acosf), value);
#endif
}

/* Both reduce arguments of any size exactly. */
INLINE vector vector_cos(vector angle)
{
#ifdef SLEEF
    return SLEEF(cos, u35)(angle);
#else
    return each_lane(BY_PRECISION(cos, cosf), angle);
#endif
}

typedef struct {
    vector cos, sin;
} rotation;

INLINE rotation vector_sincos(vector angle)
{
#ifdef SLEEF
    __auto_type both = SLEEF(sincos, u35)(angle);
    return (rotation){both.y, both.x};
#else
    return (rotation){vector_cos(angle), each_lane(BY_PRECISION(sin, sinf), angle)};
#endif
}

#endif
