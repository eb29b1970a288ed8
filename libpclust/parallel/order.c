#include "parallel/order.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

static void sort_by_digit(const int64_t *keys, int shift, const int32_t *from, int32_t *to,
                          int64_t count)
{
    int32_t starts[DIGITS + 1] = {0};
    for (int64_t i = 0; i < count; i++)
        starts[(keys[i] >> shift & (DIGITS - 1)) + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (int64_t i = 0; i < count; i++)
        to[starts[keys[from[i]] >> shift & (DIGITS - 1)]++] = from[i];
}

int32_t *pc_order_by(pc_job *job, const int64_t *keys, int64_t count)
{
    int32_t *order = pc_alloc(job, count, sizeof *order);
    int64_t varying_bits = 0;
    bool ascending = true;
    for (int64_t i = 0; i < count; i++) {
        order[i] = (int32_t)i;
        varying_bits |= keys[i] ^ keys[0];
        ascending &= i == 0 || keys[i - 1] <= keys[i];
    }
    if (ascending)
        return order;

    int32_t *spare = pc_alloc(job, count, sizeof *spare);
    for (int shift = 0; shift < 63; shift += DIGIT_BITS) {
        if ((varying_bits >> shift & (DIGITS - 1)) == 0)
            continue;
        sort_by_digit(keys, shift, order, spare, count);
        int32_t *sorted = spare;
        spare = order;
        order = sorted;
    }
    pc_free(job, spare);
    return order;
}

void *pc_reorder(pc_job *job, const void *items, const int32_t *order, int64_t count, size_t size)
{
    char *reordered = pc_alloc(job, count, size);
    for (int64_t i = 0; i < count; i++)
        pc_copy_item(reordered, i, items, order[i], size);
    return reordered;
}
