/* The primitives of vector.h in plain C, for vectors of any width. */

enum { STRETCH_WORDS = 1 << 20, PART_LIMIT = 0 };
enum { BYTE_LIMIT = 127, BYTE_OFFSET = 128, TILE_ROWS = PC_VECTOR_BYTES > 32 ? 8 : 4 };

PC_INLINE doubles least(doubles a, doubles b)
{
    for (int lane = 0; lane < DOUBLES; lane++)
        a[lane] = pc_lesser(a[lane], b[lane]);
    return a;
}

PC_INLINE doubles greatest(doubles a, doubles b)
{
    for (int lane = 0; lane < DOUBLES; lane++)
        a[lane] = pc_greater(a[lane], b[lane]);
    return a;
}

PC_INLINE doubles fused(doubles a, doubles b, doubles c)
{
    for (int lane = 0; lane < DOUBLES; lane++)
        c[lane] = fma(a[lane], b[lane], c[lane]);
    return c;
}

PC_INLINE uint32_t at_most(doubles a, doubles b)
{
    uint32_t bits = 0;
    for (int lane = 0; lane < DOUBLES; lane++)
        bits |= (uint32_t)(a[lane] <= b[lane]) << lane;
    return bits;
}

PC_INLINE floats least_floats(floats a, floats b)
{
    const ints first = a < b;
    return (floats)((first & (ints)a) | (~first & (ints)b));
}

PC_INLINE floats greatest_floats(floats a, floats b)
{
    return -least_floats(-a, -b);
}

PC_INLINE floats fused_floats(floats a, floats b, floats c)
{
    return a * b + c;
}

PC_INLINE uint32_t at_most_floats(floats a, floats b)
{
    uint32_t bits = 0;
    for (int lane = 0; lane < FLOATS; lane++)
        bits |= (uint32_t)(a[lane] <= b[lane]) << lane;
    return bits;
}

typedef ints partial_sums;

PC_INLINE partial_sums add_products(partial_sums sums, ints offset_bytes, ints signed_bytes)
{
    for (int shift = 0; shift < 32; shift += 8)
        sums += (offset_bytes >> shift & 255) * (((signed_bytes >> shift & 255) ^ 128) - 128);
    return sums;
}

PC_INLINE ints whole_sums(partial_sums sums)
{
    return sums;
}

PC_INLINE void pack_bytes(int8_t *to, ints values)
{
    for (int lane = 0; lane < FLOATS; lane++)
        to[lane] = (int8_t)values[lane];
}

PC_INLINE ints add_short_products(ints sums, ints a, ints b)
{
    const ints low = (((a & 0xFFFF) ^ 0x8000) - 0x8000) * (((b & 0xFFFF) ^ 0x8000) - 0x8000);
    return sums + low + (a >> 16) * (b >> 16);
}
