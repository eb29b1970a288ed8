/* Small helpers that every layer uses. */
#ifndef PC_BASE_COMMON_H
#define PC_BASE_COMMON_H

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* For a function whose constant arguments must specialise it at each call. */
#define PC_INLINE static inline __attribute__((always_inline))

#define PC_LENGTH(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))

static inline int64_t pc_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t pc_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* One instruction each, where fmin and fmax are library calls for the sake of NaN. */
static inline double pc_lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double pc_greater(double a, double b)
{
    return a > b ? a : b;
}

static inline int64_t pc_divide_up(int64_t count, int64_t size)
{
    return (count + size - 1) / size;
}

static inline int64_t pc_round_up(int64_t count, int64_t size)
{
    return pc_divide_up(count, size) * size;
}

static inline uint64_t pc_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double pc_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* memcpy, but a host's empty array may be NULL. */
static inline void pc_copy(void *to, const void *from, int64_t count, size_t size)
{
    if (count > 0)
        memcpy(to, from, (size_t)count * size);
}

/* to[to_place] = from[from_place], where the usual sizes deserve better than a call. */
static inline void pc_copy_item(void *to, int64_t to_place, const void *from, int64_t from_place,
                                size_t size)
{
    char *target = (char *)to + (size_t)to_place * size;
    const char *source = (const char *)from + (size_t)from_place * size;
    if (size == 8)
        memcpy(target, source, 8);
    else if (size == 4)
        memcpy(target, source, 4);
    else
        memcpy(target, source, size);
}

/* Folds `value` into `hash`. It spreads keys over tables and ranks; no result depends on it. */
static inline uint64_t pc_hash(uint64_t hash, uint64_t value)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    hash = (hash ^ value ^ (value >> 32)) * golden_ratio;
    return hash ^ (hash >> 29);
}

#endif
