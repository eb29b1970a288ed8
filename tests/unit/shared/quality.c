/* Entropy, purity and the adjusted Rand index against their definitions. */
#include "support/sample.h"

enum { COUNT = 600, CLUSTERS = 7, CLASSES = 5 };

struct comparison {
    const int64_t *labels;
    const int64_t *classes;
    int64_t count;
    double entropy;
    double purity;
    double adjusted_rand;
};

/* Of several ranks, the first has no rows. */
static void compare(const struct team *team, void *context)
{
    struct comparison *given = context;
    const int64_t holders = pc_max(team->ranks - 1, 1);
    const int64_t place = team->rank - (team->ranks - holders);
    const int64_t first = given->count * pc_max(place, 0) / holders;
    const int64_t count = given->count * (place + 1) / holders - first;
    REQUIRE_OK(pc_quality_compare(team->comm, count ? given->labels + first : NULL,
                                  given->classes + first, count, &given->entropy, &given->purity,
                                  &given->adjusted_rand));
}

static void known_values(const struct team *team)
{
    static const struct {
        int64_t labels[4];
        int64_t classes[4];
        double entropy;
        double purity;
        double adjusted_rand;
    } cases[] = {{{0, 0, 1, 1}, {9, 9, 4, 4}, 0, 1, 1},
                 {{0, 0, 1, 2}, {0, 0, 1, 1}, 0, 1, 4.0 / 7},
                 {{0, 1, 0, 1}, {0, 0, 1, 1}, 1, 0.5, -0.5},
                 {{0, 0, 0, 0}, {0, 1, 2, 3}, 1, 0.25, 0},
                 {{0, 1, 2, 3}, {0, 0, 0, 0}, 0, 1, 0},
                 {{0, 1, 2, 3}, {3, 2, 1, 0}, 0, 1, 1},
                 {{5, 5, 5, 5}, {INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX}, 0, 1, 1},
                 {{0, -1, 2, -7}, {0, 1, -1, 3}, 0, 1, 1}};
    for (int64_t i = 0; i < PC_LENGTH(cases); i++) {
        describe_case("case %" PRId64, i);
        struct comparison found = {cases[i].labels, cases[i].classes, .count = 4};
        compare(team, &found);
        EXPECT_NEAR(found.entropy, cases[i].entropy, 1e-15);
        EXPECT_NEAR(found.purity, cases[i].purity, 0);
        EXPECT_NEAR(found.adjusted_rand, cases[i].adjusted_rand, 1e-15);
    }
    double purity = 0;
    const int64_t none = -1;
    EXPECT_ERROR(pc_quality_compare(team->comm, &none, &none, 1, NULL, &purity, NULL),
                 PC_ERROR_DATA, "no row has both");
    EXPECT(isnan(purity));
}

/* From the four kinds of pairs, with no table. */
static double rand_by_pairs(const struct comparison *given)
{
    double pairs[2][2] = {{0}};
    for (int64_t i = 0; i < given->count; i++)
        for (int64_t j = 0; j < i; j++)
            pairs[given->labels[i] == given->labels[j]][given->classes[i] == given->classes[j]]++;
    return 2 * (pairs[0][0] * pairs[1][1] - pairs[0][1] * pairs[1][0]) /
           ((pairs[0][0] + pairs[0][1]) * (pairs[0][1] + pairs[1][1]) +
            (pairs[0][0] + pairs[1][0]) * (pairs[1][0] + pairs[1][1]));
}

static void check_against_table(const struct comparison *found, double table[CLUSTERS][CLASSES])
{
    double entropy = 0;
    double purity = 0;
    for (int cluster = 0; cluster < CLUSTERS; cluster++) {
        double size = 0;
        double largest = 0;
        for (int kind = 0; kind < CLASSES; kind++) {
            size += table[cluster][kind];
            largest = fmax(largest, table[cluster][kind]);
        }
        for (int kind = 0; kind < CLASSES; kind++) {
            const double share = table[cluster][kind] / size;
            entropy -= share > 0 ? size / COUNT * share * log(share) / log(CLASSES) : 0;
        }
        purity += largest / COUNT;
    }
    EXPECT_NEAR(found->entropy, entropy, 1e-14);
    EXPECT_NEAR(found->purity, purity, 1e-14);
}

static void definitions_hold_on_any_ranks(const struct team *team)
{
    uint64_t state = 1;
    int64_t labels[COUNT];
    int64_t classes[COUNT];
    double table[CLUSTERS][CLASSES] = {{0}};
    for (int i = 0; i < COUNT; i++) {
        const int64_t cluster = random_below(&state, CLUSTERS);
        const int64_t kind = i % 3 ? cluster % CLASSES : random_below(&state, CLASSES);
        table[cluster][kind]++;
        labels[i] = cluster << 59;
        classes[i] = kind * 1000003;
    }
    struct comparison found = {labels, classes, .count = COUNT};
    compare(team, &found);
    check_against_table(&found, table);
    EXPECT_NEAR(found.adjusted_rand, rand_by_pairs(&found), 1e-14);
    for (int ranks = 1; ranks < team->ranks; ranks++) {
        struct comparison again = found;
        on_ranks(ranks, compare, &again);
        EXPECT(again.entropy == found.entropy && again.purity == found.purity &&
               again.adjusted_rand == found.adjusted_rand);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(known_values, 3), TEST(definitions_hold_on_any_ranks, 4)};
    return run_tests("quality", tests, PC_LENGTH(tests));
}
