/* Friends-of-friends (Davis et al., 1985): the solve, from options to result. */
#include "data/directory.h"
#include "hierarchy/leaves.h"
#include "hierarchy/single/friends/catalog.h"
#include "hierarchy/single/friends/groups.h"
#include "hierarchy/single/region.h"
#include "parallel/options.h"
#include "pclust/friends.h"

static const pc_friends_options defaults = {
    .size = sizeof defaults, .linking_length = NAN, .least_size = 1};

#define FIELD(name) PC_FIELD(pc_friends_options, name)
static const pc_field fields[] = {
    {FIELD(linking_length), PC_FIELD_OPTIONAL_REAL, 0, INFINITY},
    {FIELD(least_size), PC_FIELD_INTEGER, 1, 0x1p62},
};
static const pc_options_table options_table = {"friends", &defaults, sizeof defaults, fields,
                                               PC_LENGTH(fields)};

void pc_friends_options_init(pc_friends_options *options, size_t size)
{
    pc_options_init(&options_table, options, size);
}

/* Collective. Sets the result's groups, and returns a label for each of `points`. */
static int64_t *find_groups(pc_job *job, const pc_points *points, const pc_survey *survey,
                            const pc_friends_options *options, pc_result *result)
{
    pc_region region = pc_region_take(job, points);
    const double radius = pc_reduced_radius(points->metric, options->linking_length);
    pc_linker linker = pc_linker_start(job, &region.points, radius);
    const pc_following following = pc_bridge_ranks(&linker, &region.partition);
    pc_linker_free(&linker);

    int32_t *parts = linker.parents;
    pc_groups groups =
        pc_groups_number(job, &region.points.rows, parts, following, options->least_size);
    double *descriptions = pc_groups_describe(job, &groups, &region.points, survey, &result->space);
    pc_result_set_catalog(job, result, &groups.numbering, descriptions);
    int64_t *labels = pc_region_reply(job, &region, parts, groups.labels);

    pc_groups_free(job, &groups);
    pc_free(job, parts);
    pc_region_free(job, &region);
    return labels;
}

/* Turns labels for `rows` into labels for all that this rank brought. */
static int64_t *label_every_row(pc_job *job, const pc_rows *rows, int64_t *labels, int64_t count)
{
    if (rows->places == NULL)
        return labels;
    int64_t *all = pc_alloc(job, count, sizeof *all);
    memset(all, -1, (size_t)count * sizeof *all);
    for (int64_t row = 0; row < rows->count; row++)
        all[rows->places[row]] = labels[row];
    return all;
}

/* Collective. Gives the rows of weight 0 the labels that a hierarchy's cut would. */
static void label_weightless(pc_job *job, const pc_points *all, const pc_points *members,
                             const pc_survey *survey, const int64_t *member_labels,
                             pc_result *result)
{
    pc_demand_range(job, "beside rows of weight 0, the number of others", survey->weighted_count, 1,
                    PC_MOST_LEAVES);
    const pc_rows *rows = &members->rows;
    const int64_t *numbers = pc_number_keys(job, pc_rows_ids(job, rows), rows->count).numbers;
    pc_leaves leaves = {.count = survey->weighted_count,
                        .survey = *survey,
                        .points = *members,
                        .row_leaves = pc_alloc(job, result->local_count, sizeof(int32_t))};
    int64_t *ids = pc_alloc(job, result->local_count, sizeof *ids);
    for (int64_t row = 0; row < rows->count; row++)
        ids[pc_row_place(rows, row)] = numbers[row];
    leaves.points.rows.ids = ids;
    pc_attach_weightless_points(job, all, &leaves);

    int64_t *nearest = pc_alloc(job, all->rows.count - rows->count, sizeof *nearest);
    int64_t count = 0;
    for (int64_t row = 0; row < all->rows.count; row++)
        if (pc_row_weight(&all->rows, row) == 0)
            nearest[count++] = leaves.row_leaves[pc_row_place(&all->rows, row)];
    const int64_t *labels =
        pc_look_up(job, numbers, member_labels, rows->count, sizeof *labels, nearest, count);
    for (int64_t row = 0; row < all->rows.count; row++)
        if (pc_row_weight(&all->rows, row) == 0)
            result->labels[pc_row_place(&all->rows, row)] = *labels++;
}

static void solve(pc_job *job, const pc_description *data, const void *given, pc_result *result)
{
    pc_friends_options options;
    pc_options_load(job, &options_table, given, &options);
    pc_demand(job, !isnan(options.linking_length), "the option linking_length must be set");
    pc_survey survey;
    const pc_points all = pc_points_open(job, data, &survey);
    const bool some_weightless = survey.weighted_count < survey.count;
    pc_points members = all;
    if (some_weightless)
        members.rows = pc_rows_of_positive_weight(job, &all.rows);

    int64_t *labels = find_groups(job, &members, &survey, &options, result);
    result->labels = pc_keep(job, label_every_row(job, &members.rows, labels, data->count));
    if (some_weightless && survey.weighted_count > 0)
        label_weightless(job, &all, &members, &survey, labels, result);
}

pc_status pc_friends_solve(const pc_dataset *points, const pc_friends_options *options,
                           pc_result **result)
{
    return pc_solve(points, __func__, solve, options, result);
}
