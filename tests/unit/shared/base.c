/* Sorting, selection and exact sums. */
#include <stdlib.h>

#include "base/fixed.h"
#include "base/sort.h"
#include "data/space.h"
#include "support/sample.h"

enum { PATTERNS = 9 };

static const int64_t sizes[] = {0, 1, 2, 7, 8, 12, 13, 100, 101, 1008, 1009, 1024, 1025, 20000};

static pc_entry *patterned(int pattern, int64_t count, uint64_t *state)
{
    pc_entry *entries = test_alloc(count, sizeof *entries);
    for (int64_t i = 0; i < count; i++) {
        const double noise = random_unit(state);
        const double keys[PATTERNS] = {noise,
                                       (double)i,
                                       (double)-i,
                                       (double)pc_min(i, count - i),
                                       1,
                                       floor(4 * noise),
                                       ldexp(noise - 0.5, (int)(i % 2000) - 976),
                                       i % 3 ? noise : copysign(INFINITY, noise - 0.5),
                                       noise * 1e-320};
        entries[i] = (pc_entry){keys[pattern], i * 7919 % 20011 << 32};
    }
    return entries;
}

static int compare_entries(const void *first, const void *second)
{
    const pc_entry *a = first;
    const pc_entry *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static void check_selection(const pc_entry *given, const pc_entry *sorted, int64_t count,
                            int64_t place)
{
    pc_entry *entries = test_copy(given, count, sizeof *given);
    pc_select(entries, count, place);
    qsort(entries, (size_t)place, sizeof *entries, compare_entries);
    qsort(entries + place + 1, (size_t)(count - place - 1), sizeof *entries, compare_entries);
    for (int64_t i = 0; i < count; i++)
        EXPECT(compare_entries(&entries[i], &sorted[i]) == 0);
}

static void sort_and_select_agree_with_qsort(const struct team *team)
{
    (void)team;
    uint64_t state = 1;
    for (int64_t trial = 0; trial < PATTERNS * PC_LENGTH(sizes); trial++) {
        const int64_t count = sizes[trial / PATTERNS];
        describe_case("%" PRId64 " entries, pattern %" PRId64, count, trial % PATTERNS);
        pc_entry *entries = patterned((int)(trial % PATTERNS), count, &state);
        pc_entry *sorted = test_copy(entries, count, sizeof *entries);
        qsort(sorted, (size_t)count, sizeof *sorted, compare_entries);
        for (int third = 0; third <= 3 && count > 0; third++)
            check_selection(entries, sorted, count, (count - 1) * third / 3);
        pc_sort(entries, count);
        for (int64_t i = 0; i < count; i++)
            EXPECT(compare_entries(&entries[i], &sorted[i]) == 0);
    }
}

static void lower_bound_finds_the_first(const struct team *team)
{
    (void)team;
    const int64_t values[] = {0, 0, 2, 2, 2, 3, 7, 7, 9};
    for (int64_t count = 0; count <= PC_LENGTH(values); count++) {
        for (int64_t value = -1; value <= 10; value++) {
            int64_t smaller = 0;
            for (int64_t i = 0; i < count; i++)
                smaller += values[i] < value;
            EXPECT_EQ(pc_lower_bound(values, count, value), smaller);
        }
    }
}

/* Terms that span `span` binary places are added one way and taken away the other, until only the
 * smallest is left. */
static void check_cancellation(int top, int span)
{
    enum { COUNT = 1000 };
    uint64_t state = 2;
    double values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = ldexp((1 + random_unit(&state)) * (i % 3 ? 0.5 : -0.5),
                          top - (i == 0 ? span : (int)random_below(&state, span + 1)));
    const double largest = ldexp(1, top);
    const int limbs = pc_fixed_limbs(largest, ldexp(1, top - span - 53), COUNT);
    const pc_fixed format = pc_fixed_format(largest, COUNT, limbs);
    int64_t forward[PC_MOST_LIMBS] = {0};
    int64_t backward[PC_MOST_LIMBS] = {0};
    for (int i = 0; i < COUNT; i++) {
        pc_fixed_add(&format, values[i], forward, 1);
        pc_fixed_add(&format, values[COUNT - 1 - i], backward, 1);
    }
    EXPECT(memcmp(forward, backward, sizeof forward) == 0);
    for (int i = 1; i < COUNT; i++)
        pc_fixed_add(&format, -values[i], forward, 1);
    EXPECT_NEAR(pc_fixed_value(&format, forward, 1).high, values[0], 0);
}

static void sums_are_exact_in_any_order(const struct team *team)
{
    (void)team;
    const int tops[] = {-1000, -700, 0, 40, 960};
    for (int64_t i = 0; i < PC_LENGTH(tops); i++) {
        for (int span = 0; span <= 340; span += 7) {
            describe_case("top %d, span %d", tops[i], span);
            check_cancellation(tops[i], span);
        }
    }
}

static void the_mean_of_copies_is_their_value(const struct team *team)
{
    (void)team;
    uint64_t state = 3;
    for (int64_t count = 1; count < (int64_t)1 << 45; count = 2 * count + 1) {
        const double value = random_normal(&state);
        const int limbs = pc_fixed_limbs(fabs(value), fabs(value) * 0x1p-53, count);
        const pc_fixed format = pc_fixed_format(fabs(value), count, limbs);
        int64_t sum[PC_MOST_LIMBS] = {0};
        pc_fixed_add(&format, value, sum, 1);
        for (int limb = 0; limb < limbs; limb++)
            EXPECT(!__builtin_mul_overflow(sum[limb], count, &sum[limb]));
        const pc_wide total = pc_fixed_value(&format, sum, 1);
        EXPECT_NEAR(total.high, value * (double)count, 0);
        EXPECT_NEAR(pc_wide_divide(total, (pc_wide){(double)count, 0}), value, 0);
    }
}

static void reduced_radii_are_the_largest_that_fit(const struct team *team)
{
    (void)team;
    uint64_t state = 4;
    for (int exponent = -600; exponent <= 600; exponent++) {
        const double radius = ldexp(random_unit(&state), exponent);
        const double reduced = pc_reduced_radius(PC_EUCLIDEAN, radius);
        EXPECT(sqrt(reduced) <= radius && sqrt(nextafter(reduced, INFINITY)) > radius);
    }
    EXPECT(pc_reduced_radius(PC_EUCLIDEAN, 0) == 0);
    EXPECT(pc_reduced_radius(PC_EUCLIDEAN, INFINITY) == INFINITY);
    EXPECT(pc_reduced_radius(PC_EUCLIDEAN, -1) < 0);
    EXPECT(pc_reduced_radius(PC_COSINE, 0.25) == 0.5);
}

int main(void)
{
    const struct test tests[] = {
        TEST(sort_and_select_agree_with_qsort, 1), TEST(lower_bound_finds_the_first, 1),
        TEST(sums_are_exact_in_any_order, 1), TEST(the_mean_of_copies_is_their_value, 1),
        TEST(reduced_radii_are_the_largest_that_fit, 1)};
    return run_tests("base", tests, PC_LENGTH(tests));
}
