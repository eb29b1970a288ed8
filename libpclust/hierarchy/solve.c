/* Hierarchical clustering: the solve, from options to result. */
#include "hierarchy/centroids.h"
#include "hierarchy/distinct.h"
#include "hierarchy/members.h"
#include "hierarchy/shortlists.h"
#include "hierarchy/single/single.h"
#include "parallel/options.h"

enum { SMALL_TABLE = 1280 };

static const pc_hierarchy_options defaults = {
    .size = sizeof defaults, .linkage = PC_LINKAGE_WARD, .height = NAN, .top_similarity = NAN};

#define FIELD(name) PC_FIELD(pc_hierarchy_options, name)
static const pc_field fields[] = {
    {FIELD(linkage), PC_FIELD_INTEGER, PC_LINKAGE_SINGLE, PC_LINKAGE_MEDIAN},
    {FIELD(clusters), PC_FIELD_INTEGER, 0, PC_MOST_LEAVES},
    {FIELD(height), PC_FIELD_OPTIONAL_REAL, -INFINITY, INFINITY},
    {FIELD(top_similarity), PC_FIELD_OPTIONAL_REAL, -PC_LARGEST_VALUE, PC_LARGEST_VALUE},
};
static const pc_options_table options_table = {"hierarchy", &defaults, sizeof defaults, fields,
                                               PC_LENGTH(fields)};

void pc_hierarchy_options_init(pc_hierarchy_options *options, size_t size)
{
    pc_options_init(&options_table, options, size);
}

static void check_linkage(pc_job *job, const pc_description *data, pc_linkage linkage)
{
    pc_demand(job, data->form != PC_FORM_SPARSE || linkage == PC_LINKAGE_SINGLE,
              "only single linkage takes a sparse matrix");
    if (data->form != PC_FORM_POINTS || !pc_has_centers(linkage))
        return;
    pc_demand(job, data->space.metric == PC_EUCLIDEAN,
              "Ward, centroid and median linkage need the Euclidean metric");
    pc_demand(job, data->space.periods == NULL,
              "Ward, centroid and median linkage need centres, which a periodic box does not have");
}

static void merge_until(pc_clusters *clusters, pc_store store, int64_t remaining)
{
    if (pc_is_reducible(clusters->linkage))
        pc_merge_reciprocal_pairs(clusters, &store, remaining);
    else
        pc_merge_closest_pairs(clusters, &store, remaining);
}

/* How many clusters are left when a table takes over, or 1 for never. A table rounds otherwise than
 * the stores before it, so this depends on the data alone. */
static int64_t table_size(const pc_clusters *clusters, const pc_norm *norm)
{
    const double count = (double)clusters->count;
    const double dims = (double)norm->dims;
    /* For centres it is small, or no larger than the points. */
    if (pc_has_centers(clusters->linkage))
        return pc_is_wide(norm) ? pc_max((int64_t)sqrt(count * dims), SMALL_TABLE) : 1;
    if (pc_is_wide(norm))
        return clusters->count;
    return (int64_t)(4 * dims * sqrt(count));
}

static pc_table *merge_centers(pc_clusters *clusters, const pc_points *model, double *centers,
                               int64_t remaining)
{
    pc_pool *pool = pc_pool_create(clusters, model, centers);
    const pc_points view = pc_points_like(model, PC_F64, centers, clusters->slots, NULL, NULL);
    if (clusters->linkage == PC_LINKAGE_WARD && pc_is_wide(&view.norm)) {
        pc_shortlists *lists = pc_shortlists_create(clusters, &view, pool);
        merge_until(clusters, pc_shortlist_store(lists), remaining);
        pc_shortlists_free(lists);
    } else {
        merge_until(clusters, pc_centroid_store(pool, &view.norm), remaining);
    }
    pc_pool_free(pool);
    pc_table *table = clusters->count > 1 ? pc_table_of_centers(clusters, &view) : NULL;
    pc_free(clusters->job, centers);
    return table;
}

/* Merges points for as long as that needs no table. Returns the table of the rest, if any. */
static pc_table *merge_points(pc_clusters *clusters, const pc_leaves *leaves)
{
    const pc_points *model = &leaves->points;
    const pc_distinct distinct = pc_clusters_of_points(clusters, leaves);
    const int64_t remaining = table_size(clusters, &model->norm);
    if (clusters->count <= remaining) {
        pc_table *table = pc_table_of_centers(clusters, &distinct.points);
        pc_distinct_free(clusters->job, &distinct);
        return table;
    }
    double *coordinates = pc_distinct_take(clusters->job, &distinct);
    if (pc_has_centers(clusters->linkage))
        return merge_centers(clusters, model, coordinates, remaining);
    pc_members *members = pc_members_create(clusters, model, coordinates);
    merge_until(clusters, pc_members_store(members), remaining);
    return pc_table_of_members(members);
}

static pc_merges agglomerate(pc_job *job, const pc_leaves *leaves, pc_linkage linkage)
{
    if (linkage == PC_LINKAGE_SINGLE)
        return pc_single_linkage(job, leaves);
    pc_clusters clusters = pc_clusters_start(job, linkage, leaves->count);
    pc_table *table = leaves->from_matrix ? pc_table_of_matrix(&clusters, leaves)
                                          : merge_points(&clusters, leaves);
    if (table != NULL) {
        merge_until(&clusters, pc_table_store(table), 1);
        pc_table_free(table);
    }
    return clusters.merges;
}

static void solve(pc_job *job, const pc_description *data, const void *given, pc_result *result)
{
    pc_hierarchy_options options;
    pc_options_load(job, &options_table, given, &options);
    pc_demand(job, options.clusters == 0 || isnan(options.height),
              "set at most one of the options clusters and height");
    const pc_linkage linkage = (pc_linkage)options.linkage;
    check_linkage(job, data, linkage);
    const pc_leaves leaves = pc_leaves_open(job, data, options.top_similarity);
    if (options.clusters > 0)
        pc_demand_clusters(job, options.clusters, leaves.count, leaves.count - 1);

    const pc_merges merges = agglomerate(job, &leaves, linkage);
    const pc_dendrogram *tree = pc_result_set_dendrogram(job, result, &leaves, merges);
    if (options.clusters > 0)
        pc_cut_by_count(job, tree, options.clusters, result);
    else if (!isnan(options.height))
        pc_cut_by_height(job, tree, options.height, result);
}

pc_status pc_hierarchy_solve(const pc_dataset *data, const pc_hierarchy_options *options,
                             pc_result **tree)
{
    return pc_solve(data, __func__, solve, options, tree);
}
