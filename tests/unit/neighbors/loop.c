#include "loop.h"

#include <stdlib.h>

#include "base/sort.h"

pc_status run_search(const struct search_case *search, const struct share *references,
                     const struct share *asked, pc_result **result)
{
    pc_neighbors_options options = search->options;
    options.radii = share_of(asked, options.radii, sizeof(double));
    const pc_dataset *queries = search->queries ? asked->dataset : NULL;
    if (!search->by_index)
        return pc_neighbors_solve(references->dataset, queries, &options, result);
    pc_index *index = NULL;
    *result = NULL;
    pc_status status = pc_index_create(references->dataset, &options, &index);
    if (status == PC_OK)
        status = pc_index_query(index, queries, &options, result);
    pc_index_destroy(index);
    return status;
}

int64_t places_of(const pc_result *result, int64_t k, int64_t row, int64_t *first)
{
    const int64_t *offsets = pc_result_neighbor_offsets(result);
    *first = k > 0 ? row * k : offsets[row];
    return k > 0 ? k : offsets[row + 1] - offsets[row];
}

/* The distance as the manual defines its rounding, before any root is taken. */
static double folded(const struct sample *space, const double *a, const double *b)
{
    const int lane_count = space->dims > 16 ? 16 : 1;
    double lanes[16] = {0};
    for (int64_t axis = 0; axis < space->dims; axis++) {
        double gap = fabs(a[axis] - b[axis]);
        if (space->box != NULL && space->box[axis] > 0)
            gap = pc_lesser(gap, space->box[axis] - gap);
        double *lane = &lanes[axis & (lane_count - 1)];
        if (space->metric == PC_CHEBYSHEV)
            *lane = pc_greater(*lane, gap);
        else
            *lane = space->metric == PC_MANHATTAN ? *lane + gap : fma(gap, gap, *lane);
    }
    for (int half = lane_count / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            lanes[i] = space->metric == PC_CHEBYSHEV ? pc_greater(lanes[i], lanes[i + half])
                                                     : lanes[i] + lanes[i + half];
    return lanes[0];
}

static struct sample as_measured(const struct sample *sample)
{
    struct sample measured = *sample;
    measured.values = test_copy(sample->values, sample->count * sample->dims, sizeof(double));
    const double *origin = test_alloc(sample->dims, sizeof(double));
    for (int64_t row = 0; sample->metric == PC_COSINE && row < sample->count; row++) {
        const double length = sqrt(folded(sample, row_of(sample, row), origin));
        for (int64_t axis = 0; axis < sample->dims; axis++)
            row_of(&measured, row)[axis] /= length;
    }
    return measured;
}

static double unfolded(pc_metric metric, double fold)
{
    return metric == PC_EUCLIDEAN ? sqrt(fold) : fold / (metric == PC_COSINE ? 2 : 1);
}

static int compare_entries(const void *a, const void *b)
{
    const pc_entry *one = a;
    const pc_entry *other = b;
    if (one->key != other->key)
        return one->key < other->key ? -1 : 1;
    return (one->id > other->id) - (one->id < other->id);
}

static int64_t loop_over(const struct search_case *search, const struct sample *references,
                         const struct sample *queries, int64_t query, pc_entry *found)
{
    const pc_neighbors_options *options = &search->options;
    const double radius = options->radii ? options->radii[query] : options->radius;
    if (queries->masked != NULL && queries->masked[query])
        return 0;
    int64_t count = 0;
    for (int64_t i = 0; i < references->count; i++) {
        if ((references->masked && references->masked[i]) ||
            (references->weights && references->weights[i] == 0) ||
            (!search->queries && i == query))
            continue;
        const double fold = folded(references, row_of(queries, query), row_of(references, i));
        if (isnan(radius) || unfolded(references->metric, fold) <= radius)
            found[count++] = (pc_entry){fold, i};
    }
    qsort(found, (size_t)count, sizeof *found, compare_entries);
    return count;
}

void expect_as_the_loop(const struct team *team, const struct search_case *search)
{
    const struct share held = deal(team, search->references, search->dealing);
    const struct share asked =
        search->queries ? deal(team, search->queries, search->dealing) : held;
    pc_result *result = NULL;
    REQUIRE_OK(run_search(search, &held, &asked, &result));
    EXPECT_EQ(pc_result_local_count(result), asked.count);

    const struct sample references = as_measured(search->references);
    const struct sample queries = search->queries ? as_measured(search->queries) : references;
    pc_entry *wanted = test_alloc(references.count, sizeof *wanted);
    /* Some rows stand for all of a large set. */
    for (int64_t row = 0; row < asked.count; row += 1 + queries.count / 400) {
        const int64_t count = loop_over(search, &references, &queries, asked.rows[row], wanted);
        int64_t first = 0;
        const int64_t places = places_of(result, search->options.k, row, &first);
        if ((search->options.k == 0 && !EXPECT_EQ(places, count)) || search->options.count_only)
            continue;
        for (int64_t i = 0; i < places; i++) {
            EXPECT_EQ(pc_result_neighbors(result)[first + i], i < count ? wanted[i].id : -1);
            EXPECT_NEAR(pc_result_neighbor_distances(result)[first + i],
                        i < count ? unfolded(references.metric, wanted[i].key) : INFINITY, 0);
        }
    }
    pc_result_destroy(result);
    pc_dataset_destroy(held.dataset);
    pc_dataset_destroy(search->queries ? asked.dataset : NULL);
}
