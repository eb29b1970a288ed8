/* Affinity propagation's inner loops. */
#include "kernels/vector.h"

typedef int64_t limb_pair __attribute__((vector_size(PC_MESSAGE_LIMBS * sizeof(int64_t))));

static int64_t send(const pc_fixed *restrict format, pc_line line, const double *restrict costs,
                    const int32_t *restrict points, int64_t count, int64_t *restrict sums)
{
    int64_t terms[PC_MESSAGE_STRETCH][PC_MESSAGE_LIMBS];
    int64_t positive = 0;
    for (int64_t i = 0; i < count; i++) {
        double responsibility = line.offset - line.slope * costs[i];
        positive += responsibility > 0;
        terms[i][0] = pc_fixed_take(format, 0, &responsibility);
        terms[i][1] = pc_fixed_take(format, 1, &responsibility);
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < positive; i++) {
        limb_pair sum;
        limb_pair term;
        memcpy(&sum, sums + PC_MESSAGE_LIMBS * (int64_t)points[i], sizeof sum);
        memcpy(&term, terms[i], sizeof term);
        sum += term;
        memcpy(sums + PC_MESSAGE_LIMBS * (int64_t)points[i], &sum, sizeof sum);
    }
    return positive;
}

PC_INLINE doubles excess(pc_line line, doubles costs, doubles surpluses)
{
    return greatest((line.offset - line.slope * costs) - surpluses, splat(0));
}

static void deepen(pc_line line, const double *costs, const int32_t *points, int64_t count,
                   const double *surpluses, double step, double *deficits)
{
    int64_t i = 0;
    for (; i + DOUBLES <= count; i += DOUBLES) {
        doubles gathered;
        UNROLLED
        for (int lane = 0; lane < DOUBLES; lane++)
            gathered[lane] = surpluses[points[i + lane]];
        store(deficits + i, load(deficits + i) + step * excess(line, load(costs + i), gathered));
    }
    for (; i < count; i++)
        deficits[i] += step * excess(line, splat(costs[i]), splat(surpluses[points[i]]))[0];
}

const pc_message_kernels AT_THIS_LEVEL(pc_message_kernels) = {send, deepen};
