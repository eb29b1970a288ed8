/* The primitives of vector.h for AVX-512 with VNNI. */
#include <immintrin.h>

enum { STRETCH_WORDS = 1 << 20, PART_LIMIT = 0 };
enum { BYTE_LIMIT = 127, BYTE_OFFSET = 128, TILE_ROWS = 8 };

PC_INLINE doubles least(doubles a, doubles b)
{
    return _mm512_min_pd(a, b);
}

PC_INLINE doubles greatest(doubles a, doubles b)
{
    return _mm512_max_pd(a, b);
}

PC_INLINE doubles fused(doubles a, doubles b, doubles c)
{
    return _mm512_fmadd_pd(a, b, c);
}

PC_INLINE uint32_t at_most(doubles a, doubles b)
{
    return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ);
}

PC_INLINE floats least_floats(floats a, floats b)
{
    return _mm512_min_ps(a, b);
}

PC_INLINE floats greatest_floats(floats a, floats b)
{
    return _mm512_max_ps(a, b);
}

PC_INLINE floats fused_floats(floats a, floats b, floats c)
{
    return _mm512_fmadd_ps(a, b, c);
}

PC_INLINE uint32_t at_most_floats(floats a, floats b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

typedef ints partial_sums;

PC_INLINE partial_sums add_products(partial_sums sums, ints offset_bytes, ints signed_bytes)
{
    return (ints)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)offset_bytes, (__m512i)signed_bytes);
}

PC_INLINE ints whole_sums(partial_sums sums)
{
    return sums;
}

PC_INLINE void pack_bytes(int8_t *to, ints values)
{
    _mm_storeu_si128((void *)to, _mm512_cvtepi32_epi8((__m512i)values));
}

PC_INLINE ints add_short_products(ints sums, ints a, ints b)
{
    return (ints)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)a, (__m512i)b);
}
