/* Inputs on which neighbour searches are known to go wrong, and the limits on memory. */
#include "loop.h"
#include "neighbors/layout.h"

struct table {
    const int64_t *ids; /* for the whole sample of queries */
    const double *distances;
};

static pc_neighbors_options asking(int64_t k, double radius)
{
    pc_neighbors_options options = pc_neighbors_defaults();
    options.k = k;
    options.radius = radius;
    return options;
}

static struct table nearest(const struct team *team, const struct sample *references,
                            const struct sample *queries, pc_neighbors_options options)
{
    const struct share held = deal(team, references, DEAL_EVENLY);
    const struct share asked = queries ? deal(team, queries, DEAL_EVENLY) : held;
    pc_result *result = NULL;
    REQUIRE_OK(pc_neighbors_solve(held.dataset, queries ? asked.dataset : NULL, &options, &result));
    const size_t row_size = 8 * (size_t)options.k;
    const struct table table = {whole_of(&asked, pc_result_neighbors(result), row_size),
                                whole_of(&asked, pc_result_neighbor_distances(result), row_size)};
    pc_result_destroy(result);
    pc_dataset_destroy(held.dataset);
    pc_dataset_destroy(queries ? asked.dataset : NULL);
    return table;
}

static void a_query_equal_to_a_reference_is_at_zero(const struct team *team)
{
    struct sample references = blob_sample(1, 700, 64, 3, 100);
    round_to_floats(&references);
    for (int metric = PC_EUCLIDEAN; metric <= PC_COSINE; metric += PC_COSINE) {
        references.metric = (pc_metric)metric;
        struct sample queries = references;
        for (queries.count = 1; queries.count <= 700; queries.count *= 5) {
            const struct table found = nearest(team, &references, &queries, asking(1, NAN));
            for (int64_t i = 0; i < queries.count; i++)
                EXPECT(found.ids[i] == i && found.distances[i] == 0);
        }
    }
}

static void self_is_an_id_and_ties_go_to_the_lowest(const struct team *team)
{
    const struct sample five = sample_of((const double[]){1, 5, 1, 5, 7, 3, 9, 6, 10, 1}, 5, 2);
    const struct table found = nearest(team, &five, NULL, asking(2, NAN));
    EXPECT(found.ids[0] == 1 && found.ids[1] == 2 && found.distances[0] == 0);

    const struct sample both_sides = sample_of((const double[]){1, -1}, 2, 1);
    const struct sample middle = sample_of((const double[]){0}, 1, 1);
    EXPECT_EQ(nearest(team, &both_sides, &middle, asking(1, NAN)).ids[0], 0);
}

static void the_radius_is_inclusive(const struct team *team)
{
    for (int metric = PC_EUCLIDEAN; metric <= PC_COSINE; metric++) {
        struct sample points = uniform_sample(2, 300, 7);
        points.metric = (pc_metric)metric;
        const struct table found = nearest(team, &points, NULL, asking(5, NAN));
        double *radii = test_alloc(points.count, sizeof *radii);
        for (int64_t i = 0; i < points.count; i++)
            radii[i] = found.distances[5 * i + 4];
        pc_neighbors_options options = asking(5, NAN);
        options.radii = radii;
        const struct table within = nearest(team, &points, NULL, options);
        EXPECT(memcmp(within.ids, found.ids, 5 * (size_t)points.count * sizeof(int64_t)) == 0);
    }
}

static void count_indexed(pc_job *job, void *sample)
{
    const struct sample *values = sample;
    const pc_points points =
        pc_points_open_copy(job, &(pc_space){.dims = 1}, values->values, values->count, "row");
    const pc_holding holding =
        pc_holding_build(job, &points, (pc_search_plan){1e5, 3, PC_ENGINE_AUTO});
    EXPECT_EQ(holding.index->references.rows.count, 2);
}

static void copies_are_searched_once(const struct team *team)
{
    struct sample points = uniform_sample(0, 200000, 1);
    for (int64_t i = 0; i < points.count; i++)
        points.values[i] = i < 100000 ? 1 : 2;
    RUN_JOB(team, count_indexed, &points);
    const struct table found = nearest(team, &points, NULL, asking(3, NAN));
    for (int64_t i = 0; i < points.count; i++)
        EXPECT_EQ(found.ids[3 * i + 2], i - i % 100000 + (i % 100000 < 3 ? 3 : 2));
}

static void too_few_references(const struct team *team)
{
    const struct sample points = sample_of((const double[]){0, 1, 5}, 3, 1);
    const struct share share = deal(team, &points, DEAL_EVENLY);
    pc_result *result = NULL;
    const pc_neighbors_options three = asking(3, NAN);
    EXPECT_ERROR(pc_neighbors_solve(share.dataset, NULL, &three, &result), PC_ERROR_ARGUMENT,
                 "k is 3, but a query has only 2");
    EXPECT_ERROR(pc_neighbors_solve(share.dataset, NULL, NULL, &result), PC_ERROR_ARGUMENT,
                 "option k");
    pc_dataset_destroy(share.dataset);

    const struct table found = nearest(team, &points, NULL, asking(4, 2));
    EXPECT(found.ids[0] == 1 && found.ids[1] == -1 && found.distances[3] == INFINITY);
    const struct sample nothing = sample_of(NULL, 0, 1);
    EXPECT_EQ(nearest(team, &nothing, &points, asking(1, 2)).ids[2], -1);
}

static void a_radius_past_the_budget_is_refused_with_its_count(const struct team *team)
{
    const struct sample points = uniform_sample(3, 3000, 2);
    const struct share share = deal(team, &points, DEAL_EVENLY);
    REQUIRE_OK(pc_comm_set_memory_budget(team->comm, 20 << 20));
    pc_neighbors_options options = asking(0, 2);
    pc_result *result = NULL;
    EXPECT_ERROR(pc_neighbors_solve(share.dataset, NULL, &options, &result), PC_ERROR_MEMORY,
                 "have 2999000 neighbours");
    options.count_only = 1;
    REQUIRE_OK(pc_neighbors_solve(share.dataset, NULL, &options, &result));
    EXPECT_EQ(pc_result_neighbor_offsets(result)[share.count], 2999000);
    pc_result_destroy(result);
    pc_dataset_destroy(share.dataset);
}

static void count_held(pc_job *job, void *dataset)
{
    pc_survey survey;
    const pc_points points = pc_points_open(job, ((pc_dataset *)dataset)->description, &survey);
    const pc_neighbors_method methods[] = {PC_NEIGHBORS_RING, PC_NEIGHBORS_TREE};
    for (int64_t i = 0; i < PC_LENGTH(methods); i++) {
        const pc_references references =
            pc_references_lay_out(job, &points, (pc_workload){methods[i], 1e4, 1, false});
        const double share =
            (double)references.placement.held.rows.count * job->ranks / (double)survey.count;
        EXPECT_NEAR(share, 1, 0.13);
    }
}

static void every_rank_holds_an_equal_share(const struct team *team)
{
    struct sample lopsided = blob_sample(4, 9000, 3, 2, 0.01);
    for (int64_t i = 0; i < 30; i++)
        lopsided.values[i] *= 1e6;
    const struct sample samples[] = {lopsided, grid_sample(5, 9000, 2, 1),
                                     blob_sample(6, 9000, 30, 2, 0.01)};
    for (int64_t i = 0; i < PC_LENGTH(samples); i++) {
        const struct share share = deal(team, &samples[i], DEAL_ALL_TO_LAST);
        RUN_JOB(team, count_held, share.dataset);
        pc_dataset_destroy(share.dataset);
    }
}

static void an_index_outlives_its_references(const struct team *team)
{
    struct sample points = uniform_sample(7, 400, 20);
    const struct sample queries = sample_of(points.values, 400, 20);
    points.metric = PC_MANHATTAN;
    const struct share asked = deal(team, &queries, DEAL_UNEVENLY);
    const struct share held = deal(team, &points, DEAL_EVENLY);
    double *rows = share_of(&held, points.values, 20 * sizeof(double));
    REQUIRE_OK(pc_dataset_rebind(held.dataset, rows, held.count));
    pc_index *index = NULL;
    REQUIRE_OK(pc_index_create(held.dataset, NULL, &index));
    pc_dataset_destroy(held.dataset);
    memset(rows, 0, 20 * (size_t)held.count * sizeof *rows);

    pc_result *result = NULL;
    for (int64_t k = 2; k <= 3; k++) {
        const pc_neighbors_options options = asking(k, NAN);
        REQUIRE_OK(pc_index_query(index, asked.dataset, &options, &result));
        for (int64_t i = 0; i < asked.count; i++) {
            const int64_t *ids = pc_result_neighbors(result) + k * i;
            EXPECT_EQ(ids[0], asked.rows[i]);
            EXPECT_NEAR(pc_result_neighbor_distances(result)[k * i + 1],
                        plain_distance(&points, row_of(&points, ids[0]), row_of(&points, ids[1])),
                        1e-13);
        }
        pc_result_destroy(result);
    }
    REQUIRE_OK(pc_dataset_set_metric(asked.dataset, PC_COSINE));
    EXPECT_ERROR(pc_index_query(index, asked.dataset, NULL, &result), PC_ERROR_ARGUMENT,
                 "another metric");
    pc_index_destroy(index);
    pc_dataset_destroy(asked.dataset);
}

/* With every other point as a neighbour, the graph is the whole problem. */
static void the_graph_holds_the_similarities(const struct team *team)
{
    const struct sample points = blob_sample(8, 80, 3, 4, 0.2);
    const struct share share = deal(team, &points, DEAL_SHUFFLED);
    const pc_neighbors_options options = asking(0, INFINITY);
    pc_result *results[3] = {NULL};
    pc_dataset *graph = NULL;
    REQUIRE_OK(pc_neighbors_solve(share.dataset, NULL, &options, &results[0]));
    REQUIRE_OK(pc_neighbors_graph(share.dataset, results[0], &graph));
    REQUIRE_OK(pc_affinity_solve(graph, NULL, &results[1]));
    REQUIRE_OK(pc_affinity_solve(share.dataset, NULL, &results[2]));
    EXPECT_NEAR(pc_result_net_similarity(results[1]), pc_result_net_similarity(results[2]), 1e-12);
    for (int64_t i = 0; i < share.count; i++)
        EXPECT_EQ(pc_result_labels(results[1])[i], pc_result_labels(results[2])[i]);
    pc_dataset_destroy(graph);
    EXPECT_ERROR(pc_neighbors_graph(share.dataset, results[2], &graph), PC_ERROR_ARGUMENT,
                 "a graph needs");
    for (int i = 0; i < 3; i++)
        pc_result_destroy(results[i]);
    pc_dataset_destroy(share.dataset);
}

int main(void)
{
    const struct test tests[] = {TEST(a_query_equal_to_a_reference_is_at_zero, 2),
                                 TEST(self_is_an_id_and_ties_go_to_the_lowest, 3),
                                 TEST(the_radius_is_inclusive, 1),
                                 TEST(copies_are_searched_once, 2),
                                 TEST(too_few_references, 3),
                                 TEST(a_radius_past_the_budget_is_refused_with_its_count, 3),
                                 TEST(every_rank_holds_an_equal_share, 3),
                                 TEST(an_index_outlives_its_references, 3),
                                 TEST(the_graph_holds_the_similarities, 3)};
    return run_tests("neighbour hard cases", tests, PC_LENGTH(tests));
}
