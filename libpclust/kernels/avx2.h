/* The primitives of vector.h for AVX2 with FMA. */
#include <immintrin.h>

/* Partial sums wrap around in 16 bits, which spares half the multiplications. They end up right
 * if their true value fits, as 181 * 181 does. */
enum { STRETCH_WORDS = 8, PART_LIMIT = 181 };

/* Two products are summed in 16 bits, which saturate: 2 * 180 * 90 is just below 2^15. */
enum { BYTE_LIMIT = 90, BYTE_OFFSET = 90, TILE_ROWS = 4 };

PC_INLINE doubles least(doubles a, doubles b)
{
    return _mm256_min_pd(a, b);
}

PC_INLINE doubles greatest(doubles a, doubles b)
{
    return _mm256_max_pd(a, b);
}

PC_INLINE doubles fused(doubles a, doubles b, doubles c)
{
    return _mm256_fmadd_pd(a, b, c);
}

PC_INLINE uint32_t at_most(doubles a, doubles b)
{
    return (uint32_t)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LE_OQ));
}

PC_INLINE floats least_floats(floats a, floats b)
{
    return _mm256_min_ps(a, b);
}

PC_INLINE floats greatest_floats(floats a, floats b)
{
    return _mm256_max_ps(a, b);
}

PC_INLINE floats fused_floats(floats a, floats b, floats c)
{
    return _mm256_fmadd_ps(a, b, c);
}

PC_INLINE uint32_t at_most_floats(floats a, floats b)
{
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}

typedef uint16_t partial_sums __attribute__((vector_size(32)));

PC_INLINE partial_sums add_products(partial_sums sums, ints offset_bytes, ints signed_bytes)
{
    const __m256i pairs = _mm256_maddubs_epi16((__m256i)offset_bytes, (__m256i)signed_bytes);
    return sums + (partial_sums)pairs;
}

PC_INLINE ints whole_sums(partial_sums sums)
{
    return (ints)_mm256_madd_epi16((__m256i)sums, _mm256_set1_epi16(1));
}

PC_INLINE void pack_bytes(int8_t *to, ints values)
{
    const __m128i shorts = _mm_packs_epi32(_mm256_castsi256_si128((__m256i)values),
                                           _mm256_extracti128_si256((__m256i)values, 1));
    _mm_storeu_si64(to, _mm_packs_epi16(shorts, shorts));
}

PC_INLINE ints add_short_products(ints sums, ints a, ints b)
{
    return sums + (ints)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}
