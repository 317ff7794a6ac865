/* util.h - small macros, saturating arithmetic and the unit of time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
/* For a function whose work the compiler can do when its argument is a literal. */
#define ALWAYS_INLINE __attribute__((always_inline)) static inline
/* These evaluate their arguments twice. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A duration, or a moment since the Unix epoch. */
typedef int64_t millis;
#define SECONDS(count) ((millis)(count)*1000)
#define NEVER INT64_MAX
/* Likewise, for measurements. */
typedef int64_t nanos;
#define NANOS_PER_MILLI INT64_C(1000000)

static inline int64_t saturating_add(int64_t a, int64_t b)
{
    int64_t sum;

    if (__builtin_add_overflow(a, b, &sum))
        return b > 0 ? INT64_MAX : INT64_MIN;
    return sum;
}

static inline int64_t saturating_multiply(int64_t a, int64_t b)
{
    int64_t product;

    if (__builtin_mul_overflow(a, b, &product))
        return (a > 0) == (b > 0) ? INT64_MAX : INT64_MIN;
    return product;
}
