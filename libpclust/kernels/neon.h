/* The primitives of vector.h for 64-bit NEON, with or without its dot product. */
#include <arm_neon.h>

enum { STRETCH_WORDS = 1 << 20, PART_LIMIT = 0 };
enum { BYTE_LIMIT = 127, BYTE_OFFSET = 0, TILE_ROWS = 8 };

PC_INLINE doubles least(doubles a, doubles b)
{
    return vminq_f64(a, b);
}

PC_INLINE doubles greatest(doubles a, doubles b)
{
    return vmaxq_f64(a, b);
}

PC_INLINE doubles fused(doubles a, doubles b, doubles c)
{
    return vfmaq_f64(c, a, b);
}

PC_INLINE uint32_t at_most(doubles a, doubles b)
{
    return (uint32_t)vaddvq_u64(vcleq_f64(a, b) & (uint64x2_t){1, 2});
}

PC_INLINE floats least_floats(floats a, floats b)
{
    return vminq_f32(a, b);
}

PC_INLINE floats greatest_floats(floats a, floats b)
{
    return vmaxq_f32(a, b);
}

PC_INLINE floats fused_floats(floats a, floats b, floats c)
{
    return vfmaq_f32(c, a, b);
}

PC_INLINE uint32_t at_most_floats(floats a, floats b)
{
    return vaddvq_u32(vcleq_f32(a, b) & (uint32x4_t){1, 2, 4, 8});
}

typedef ints partial_sums;

PC_INLINE partial_sums add_products(partial_sums sums, ints offset_bytes, ints signed_bytes)
{
    const int8x16_t a = (int8x16_t)offset_bytes;
    const int8x16_t b = (int8x16_t)signed_bytes;
#ifdef __ARM_FEATURE_DOTPROD
    return vdotq_s32(sums, a, b);
#else
    const int16x8_t low = vmull_s8(vget_low_s8(a), vget_low_s8(b));
    return vpadalq_s16(sums, vpaddq_s16(low, vmull_high_s8(a, b)));
#endif
}

PC_INLINE ints whole_sums(partial_sums sums)
{
    return sums;
}

PC_INLINE void pack_bytes(int8_t *to, ints values)
{
    const int16x4_t shorts = vmovn_s32(values);
    const int8x8_t bytes = vmovn_s16(vcombine_s16(shorts, shorts));
    memcpy(to, &bytes, FLOATS);
}

PC_INLINE ints add_short_products(ints sums, ints a, ints b)
{
    const int32x4_t low = vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b));
    return sums + vpaddq_s32(low, vmull_high_s16((int16x8_t)a, (int16x8_t)b));
}
