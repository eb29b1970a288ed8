/* Neighbour search keeps the promises that all solves make, by every method. */
#include "support/promises.h"
#include "loop.h"

/* A case's queries are its references, so that one share serves for both. */
static pc_status solve(const struct share *share, const void *search, pc_result **result)
{
    return run_search(search, share, share, result);
}

static int64_t k_in_hand;

static void digest(const struct share *share, const pc_result *result, struct digest *digest)
{
    for (int64_t row = 0; row < share->count; row++) {
        int64_t first = 0;
        const int64_t places = places_of(result, k_in_hand, row, &first);
        digest_row(digest, share->rows[row], &places, 1, sizeof places);
        if (pc_result_neighbors(result) == NULL)
            continue;
        digest_row(digest, share->rows[row], pc_result_neighbors(result) + first, places, 8);
        digest_row(digest, share->rows[row], pc_result_neighbor_distances(result) + first, places,
                   8);
    }
}

/* The four kinds of question, the last two with separate queries and the last by an index. */
static struct search_case case_of(const struct sample *sample, int kind, int method, double radius)
{
    struct search_case search = {sample, kind >= 2 ? sample : NULL, pc_neighbors_defaults(),
                                 DEAL_EVENLY, kind == 3};
    search.options.method = method;
    search.options.k = k_in_hand = kind == 0 || kind == 3 ? 6 : 0;
    search.options.radius = kind == 0 ? NAN : radius;
    search.options.count_only = kind == 2;
    return search;
}

/* One rank answers alike by any method, so each method is compared with all the others. */
static void same_bits(const struct team *team)
{
    (void)team;
    struct sample narrow = grid_sample(1, 900, 3, 12);
    narrow.box = (const double[]){12, 0, 12};
    struct sample wide = blob_sample(2, 500, 40, 5, 0.2);
    round_to_floats(&wide);
    for (int method = PC_NEIGHBORS_AUTO; method <= PC_NEIGHBORS_TREE; method++) {
        for (int turn = 0; turn < 2; turn++) {
            const int kind = (method + 2 * turn) % 4;
            describe_case("method %d, kind %d", method, kind);
            const struct sample *sample = turn ? &wide : &narrow;
            const struct search_case search = case_of(sample, kind, method, 1.7);
            expect_same_bits(sample, &(struct subject){solve, &search, digest});
        }
    }
}

static void survives_faults(const struct team *team)
{
    const struct sample samples[] = {grid_sample(3, 40, 2, 3), blob_sample(4, 40, 20, 3, 0.2)};
    for (int method = PC_NEIGHBORS_RING; method <= PC_NEIGHBORS_TREE; method++) {
        for (int kind = 0; kind < 4; kind++) {
            const struct sample *sample = &samples[(method + kind) % 2];
            const struct search_case search = case_of(sample, kind, method, 1.3);
            expect_to_survive_faults(team, sample, &(struct subject){solve, &search, digest});
        }
    }
}

static pc_status cluster_the_graph(const struct share *share, const void *unused,
                                   pc_result **result)
{
    (void)unused;
    pc_neighbors_options search = pc_neighbors_defaults();
    search.k = 5;
    pc_affinity_options options = pc_affinity_defaults();
    options.max_iterations = 3;
    pc_result *neighbors = NULL;
    pc_dataset *graph = NULL;
    *result = NULL;
    pc_status status = pc_neighbors_solve(share->dataset, NULL, &search, &neighbors);
    if (status == PC_OK)
        status = pc_neighbors_graph(share->dataset, neighbors, &graph);
    pc_result_destroy(neighbors);
    if (status == PC_OK)
        status = pc_affinity_solve(graph, &options, result);
    pc_dataset_destroy(graph);
    return status;
}

static void the_graph_has_the_same_bits(const struct team *team)
{
    (void)team;
    const struct sample sample = blob_sample(5, 200, 2, 4, 0.2);
    expect_same_bits(&sample, &(struct subject){cluster_the_graph, NULL, NULL});
}

static void the_graph_survives_faults(const struct team *team)
{
    const struct sample sample = blob_sample(5, 20, 2, 4, 0.2);
    expect_to_survive_faults(team, &sample, &(struct subject){cluster_the_graph, NULL, NULL});
}

int main(void)
{
    const struct test tests[] = {TEST(same_bits, SAME_BITS_RANKS),
                                 TEST(survives_faults, FAULT_RANKS),
                                 TEST(the_graph_has_the_same_bits, SAME_BITS_RANKS),
                                 TEST(the_graph_survives_faults, FAULT_RANKS)};
    return run_tests("neighbour promises", tests, PC_LENGTH(tests));
}
