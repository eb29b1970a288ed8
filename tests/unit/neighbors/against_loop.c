/* Seeded cases of every kind, on several rank counts, against a plain double loop. */
#include "loop.h"

enum terrain { UNIFORM, BLOBS, TIED, SHIFTED, OUTLIER, WIDE_COLUMN, TINY, SORTED, TERRAINS };

static struct sample make_points(enum terrain terrain, uint64_t seed, int64_t count, int64_t dims)
{
    if (terrain == TIED)
        return grid_sample(seed, count, dims, dims < 4 ? 5 : 2);
    struct sample sample = terrain == BLOBS ? blob_sample(seed, count, dims, 7, 0.02)
                                            : uniform_sample(seed, count, dims);
    for (int64_t i = 0; i < count * dims; i++) {
        if (terrain == SHIFTED)
            sample.values[i] += 1e8;
        if ((terrain == OUTLIER && i / dims == 1) || (terrain == WIDE_COLUMN && i % dims == 0))
            sample.values[i] *= 1e6;
        if (terrain == TINY)
            sample.values[i] *= 1e-90;
        if (terrain == SORTED && i % dims == 0)
            sample.values[i] = (double)i / (double)(count * dims);
    }
    return sample;
}

static void choose_space(uint64_t *state, enum terrain terrain, struct sample *points)
{
    points->metric = (pc_metric)random_below(state, terrain == TIED ? PC_COSINE : PC_COSINE + 1);
    const bool fits_a_box = terrain == UNIFORM || terrain == SORTED || terrain == TIED;
    if (fits_a_box && points->metric != PC_COSINE && random_below(state, 2)) {
        double *box = test_alloc(points->dims, sizeof *box);
        for (int64_t axis = 0; axis < points->dims; axis++)
            box[axis] = axis == 1 ? 0 : (terrain == TIED ? 5 : 1);
        points->box = box;
    } else if (terrain != TINY && random_below(state, 3) == 0) {
        round_to_floats(points);
    }
}

static void leave_some_out(uint64_t *state, struct sample *points)
{
    uint8_t *masked = test_alloc(points->count, 1);
    double *weights = test_alloc(points->count, sizeof *weights);
    for (int64_t i = 0; i < points->count; i++) {
        masked[i] = random_below(state, 8) == 0;
        weights[i] = (double)random_below(state, 8);
    }
    points->masked = random_below(state, 2) ? masked : NULL;
    points->weights = random_below(state, 2) ? weights : NULL;
}

static pc_neighbors_options choose_options(uint64_t *state, const struct sample *references,
                                           const struct sample *queries)
{
    const int64_t ks[] = {1, 2, 7, 16, 24, 25, 100, 700};
    pc_neighbors_options options = pc_neighbors_defaults();
    options.method = random_below(state, PC_NEIGHBORS_TREE + 1);
    const int64_t kind = random_below(state, 8);
    const bool may_lack = references->masked || references->weights || references->count < 2;
    if (kind < 5)
        options.k =
            pc_min(ks[random_below(state, PC_LENGTH(ks))], pc_max(references->count - 1, 1));
    if (kind < 4) {
        options.radius = may_lack ? INFINITY : NAN;
        return options;
    }
    /* Radii that some pairs have, or nearly. */
    double *radii = test_alloc(queries->count, sizeof *radii);
    for (int64_t i = 0; i < queries->count; i++) {
        radii[i] = INFINITY;
        for (int tries = 0; tries < 8; tries++)
            radii[i] = pc_lesser(
                radii[i],
                plain_distance(references, row_of(queries, i),
                               row_of(references, random_below(state, references->count))));
    }
    if (random_below(state, 2))
        options.radii = radii;
    else
        options.radius = radii[0];
    options.count_only = kind == 7;
    return options;
}

static void try_case(const struct team *team, uint64_t seed)
{
    const int64_t counts[] = {1, 2, 5, 33, 100, 257, 700, 1500};
    const int64_t all_dims[] = {1, 2, 3, 5, 10, 16, 17, 40, 130};
    uint64_t state = seed;
    const int64_t count = counts[random_below(&state, PC_LENGTH(counts))];
    const int64_t query_count = counts[random_below(&state, PC_LENGTH(counts) - 2)];
    const int64_t dims = all_dims[random_below(&state, PC_LENGTH(all_dims))];
    const enum terrain terrain = (enum terrain)random_below(&state, TERRAINS);
    describe_case("seed %" PRIu64 ": %" PRId64 " x %" PRId64 ", terrain %d", seed, count, dims,
                  terrain);

    struct sample references = make_points(terrain, seed, count + query_count, dims);
    choose_space(&state, terrain, &references);
    struct sample queries = references;
    references.count = count;
    queries.count = query_count;
    queries.values = row_of(&references, count - count / 50);
    if (random_below(&state, 4) == 0) {
        leave_some_out(&state, &references);
        leave_some_out(&state, &queries);
    }
    struct search_case search = {.references = &references,
                                 .queries = random_below(&state, 2) ? &queries : NULL,
                                 .dealing = (enum dealing)random_below(&state, DEAL_SHUFFLED + 1)};
    search.by_index = search.queries != NULL && random_below(&state, 3) == 0;
    search.options = choose_options(&state, &references, search.queries ? &queries : &references);
    expect_as_the_loop(team, &search);
}

static void seeded_cases(const struct team *team)
{
    for (uint64_t turn = 0; turn < 90; turn++)
        try_case(team, 1000 * (uint64_t)team->ranks + turn);
}

/* Enough to need several rounds, with balls that prune and balls that cannot. */
static void large_searches(const struct team *team)
{
    const struct sample samples[] = {uniform_sample(1, 6000, 3),
                                     blob_sample(2, 17000, 20, 40, 0.03),
                                     uniform_sample(3, 5000, 20)};
    for (int64_t i = 0; i < PC_LENGTH(samples); i++) {
        for (int method = PC_NEIGHBORS_AUTO; method <= PC_NEIGHBORS_TREE; method++) {
            describe_case("sample %" PRId64 ", method %d", i, method);
            struct search_case search = {&samples[i], NULL, pc_neighbors_defaults(), DEAL_SHUFFLED,
                                         false};
            search.options.k = i == 1 ? 5 : 700;
            search.options.method = method;
            if (i != 1 || method == PC_NEIGHBORS_AUTO)
                expect_as_the_loop(team, &search);
        }
    }
}

static void seeded_cases_on_two_ranks(const struct team *team)
{
    seeded_cases(team);
}

static void seeded_cases_on_five_ranks(const struct team *team)
{
    seeded_cases(team);
}

int main(void)
{
    const struct test tests[] = {TEST(seeded_cases, 1), TEST(seeded_cases_on_two_ranks, 2),
                                 TEST(seeded_cases_on_five_ranks, 5), TEST(large_searches, 3)};
    return run_tests("neighbours against a loop", tests, PC_LENGTH(tests));
}
