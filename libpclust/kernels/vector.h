/* Vectors for the templates. The build defines PC_LEVEL as the suffix of the tables, and
 * PC_PRIMITIVES as the header with the few operations that vector extensions cannot express. */
#ifndef PC_KERNELS_VECTOR_H
#define PC_KERNELS_VECTOR_H

#include "kernels/kernels.h"

typedef double doubles __attribute__((vector_size(PC_VECTOR_BYTES)));
typedef float floats __attribute__((vector_size(PC_VECTOR_BYTES)));
typedef float half_floats __attribute__((vector_size(PC_VECTOR_BYTES / 2)));
typedef int64_t longs __attribute__((vector_size(PC_VECTOR_BYTES)));
typedef int32_t ints __attribute__((vector_size(PC_VECTOR_BYTES)));

enum { DOUBLES = PC_VECTOR_BYTES / 8, FLOATS = PC_VECTOR_BYTES / 4 };

/* It defines, for doubles and with the suffix _floats for floats:
 *   least, greatest   of two vectors, neither holding NaN
 *   fused             a * b + c, rounded once (for floats, once or twice)
 *   at_most           a bit for each lane with a <= b
 * and for bytes:
 *   add_products      adds the products of each lane's four bytes with another's to partial_sums
 *   whole_sums        turns those into one sum in each lane
 *   STRETCH_WORDS     how many words one partial sum may take
 *   PART_LIMIT        the greatest length of the bytes that go into one, or 0 for any
 *   pack_bytes        stores each lane's value as a byte
 *   BYTE_LIMIT        the largest magnitude of a byte
 *   BYTE_OFFSET       what add_products needs added to the bytes of its first operand
 *   TILE_ROWS         queries whose sums fit in the registers beside a panel
 * and for shorts:
 *   add_short_products  adds to each lane the products of its two shorts with those of another
 */
#include PC_PRIMITIVES

enum { PANEL_VECTORS = 2, PANEL_WIDTH = PANEL_VECTORS * FLOATS };

_Static_assert((int)TILE_ROWS <= PC_MOST_TILE_ROWS && (int)PANEL_WIDTH <= PC_MOST_PANEL_WIDTH,
               "callers size their buffers by these");

#define PC_JOIN(name, level) name##_##level
#define PC_NAME_AT(name, level) PC_JOIN(name, level)
#define AT_THIS_LEVEL(name) PC_NAME_AT(name, PC_LEVEL)

#define UNROLLED _Pragma("GCC unroll 16")

/* Calls function(fold, periodic, ...) with both as constants. */
#define BY_FOLD(norm, function, ...)                                                               \
    ((norm)->fold == PC_FOLD_SQUARES ? function(PC_FOLD_SQUARES, __VA_ARGS__)                      \
     : (norm)->fold == PC_FOLD_SUM   ? function(PC_FOLD_SUM, __VA_ARGS__)                          \
                                     : function(PC_FOLD_MAX, __VA_ARGS__))
#define SPECIALISED(norm, function, ...)                                                           \
    ((norm)->box ? BY_FOLD(norm, function, true, __VA_ARGS__)                                      \
                 : BY_FOLD(norm, function, false, __VA_ARGS__))

PC_INLINE doubles load(const double *from)
{
    doubles vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

PC_INLINE floats load_floats(const void *from)
{
    floats vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

PC_INLINE void store(double *to, doubles vector)
{
    memcpy(to, &vector, sizeof vector);
}

PC_INLINE void store_floats(void *to, floats vector)
{
    memcpy(to, &vector, sizeof vector);
}

/* Subtracting zero changes no value, not even -0, so these compile to a bare broadcast. */
PC_INLINE doubles splat(double value)
{
    return value - (doubles){0};
}

PC_INLINE floats splat_floats(float value)
{
    return value - (floats){0};
}

PC_INLINE ints splat_word(const int8_t *bytes)
{
    int32_t word;
    memcpy(&word, bytes, sizeof word);
    return word + (ints){0};
}

PC_INLINE doubles magnitude(doubles vector)
{
    return (doubles)((longs)vector & INT64_MAX);
}

PC_INLINE floats magnitude_floats(floats vector)
{
    return (floats)((ints)vector & INT32_MAX);
}

PC_INLINE doubles choose(longs condition, doubles if_true, doubles if_false)
{
    return (doubles)((condition & (longs)if_true) | (~condition & (longs)if_false));
}

#endif
