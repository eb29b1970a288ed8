/* Neighbour search: the solve and the index, from options to result. */
#include "neighbors/output.h"
#include "parallel/options.h"

/* What to plan for when only a radius is known. */
enum { USUAL_NEIGHBORS = 16 };

static const pc_neighbors_options defaults = {.size = sizeof defaults, .radius = NAN};

#define FIELD(name) PC_FIELD(pc_neighbors_options, name)
static const pc_field fields[] = {
    {FIELD(k), PC_FIELD_INTEGER, 0, INT32_MAX},
    {FIELD(radius), PC_FIELD_OPTIONAL_REAL, 0, INFINITY},
    {FIELD(radii), PC_FIELD_POINTER, 0, 0},
    {FIELD(count_only), PC_FIELD_INTEGER, 0, 1},
    {FIELD(method), PC_FIELD_INTEGER, PC_NEIGHBORS_AUTO, PC_NEIGHBORS_TREE},
};
static const pc_options_table table = {"neighbors", &defaults, sizeof defaults, fields,
                                       PC_LENGTH(fields)};

void pc_neighbors_options_init(pc_neighbors_options *options, size_t size)
{
    pc_options_init(&table, options, size);
}

/* The references that can be found: those of positive weight. */
static pc_points findable(pc_job *job, const pc_points *points, const pc_survey *survey)
{
    pc_points references = *points;
    if (survey->weighted_count < survey->count)
        references.rows = pc_rows_of_positive_weight(job, &points->rows);
    references.rows.weights = NULL;
    return references;
}

static pc_points open_queries(pc_job *job, const pc_description *queries, const pc_space *space,
                              pc_survey *survey)
{
    pc_description measured = pc_description_in_space(job, queries, space, "references");
    pc_demand(job,
              pc_space_is_default(&queries->space) || pc_spaces_are_equal(&queries->space, space),
              "the queries have another metric, box or scaling than the references");
    measured.has_ids = measured.has_weights = false;
    measured.ids = NULL;
    measured.weights = NULL;
    return pc_points_open(job, &measured, survey);
}

/* Collective. `available` is how many references a query can find. */
static pc_questions pose(pc_job *job, const pc_description *data, const pc_points *points,
                         const pc_neighbors_options *options, int64_t available)
{
    const bool has_radii = pc_reduce_one(job, PC_MAX, options->radii != NULL);
    const bool has_radius = has_radii || !isnan(options->radius);
    pc_demand(job, has_radius || options->k > 0, "set the option k, or radius, or radii");
    pc_demand(job, !has_radii || isnan(options->radius),
              "set only one of the options radius and radii");
    pc_demand(job, !options->count_only || options->k == 0,
              "the option count_only does not go with k");
    if (!has_radius && options->k > available)
        pc_fail(job, PC_ERROR_ARGUMENT,
                "k is %" PRId64 ", but a query has only %" PRId64 " references to choose from",
                options->k, available);
    pc_demand_per_row(job, data, "radii", has_radii, options->radii);
    for (int64_t row = 0; options->radii != NULL && row < points->rows.count; row++) {
        const int64_t place = pc_row_place(&points->rows, row);
        if (!(options->radii[place] >= 0))
            pc_fail(job, PC_ERROR_DATA, "row %" PRId64 " (rank %d) has the radius %g", place,
                    job->rank, options->radii[place]);
    }
    return (pc_questions){.points = *points,
                          .rank = job->rank,
                          .threshold = isnan(options->radius)
                                           ? INFINITY
                                           : pc_reduced_radius(points->metric, options->radius),
                          .radii = options->radii};
}

static pc_workload workload_of(const pc_neighbors_options *options, double queries, bool must_own)
{
    return (pc_workload){(pc_neighbors_method)options->method, queries,
                         options->k > 0 ? options->k : USUAL_NEIGHBORS, must_own};
}

static pc_inquiry inquiry_of(const pc_references *references, const pc_questions *questions,
                             const pc_neighbors_options *options)
{
    return (pc_inquiry){references, questions, .request = {options->k, options->count_only}};
}

struct search {
    const pc_dataset *queries;
    const pc_index *index;
    const pc_neighbors_options *options;
};

static void solve(pc_job *job, const pc_description *data, const void *argument, pc_result *result)
{
    const struct search *search = argument;
    pc_neighbors_options options;
    pc_options_load(job, &table, search->options, &options);
    const int64_t among_themselves = search->queries == NULL;
    pc_demand_same(job, "whether there are queries", &among_themselves, 1);
    pc_demand(job, among_themselves || search->queries->comm == job->comm,
              "the queries and the references are on different pc_comms");

    pc_survey survey;
    const pc_points points = pc_points_open(job, data, &survey);
    const pc_description *query_data = search->queries ? search->queries->description : data;
    pc_survey query_survey = survey;
    const pc_points queries =
        among_themselves ? points : open_queries(job, query_data, &data->space, &query_survey);
    pc_questions questions = pose(job, query_data, &queries, &options,
                                  pc_max(survey.weighted_count - among_themselves, 0));
    questions.exclude_self = among_themselves;

    const pc_points found_among = findable(job, &points, &survey);
    const pc_references references = pc_references_lay_out(
        job, &found_among, workload_of(&options, (double)query_survey.count, false));
    pc_inquiry inquiry = inquiry_of(&references, &questions, &options);
    inquiry.are_references = among_themselves && survey.weighted_count == survey.count;
    result->local_count = query_data->count;
    pc_answer_into(job, inquiry, result);
}

pc_status pc_neighbors_solve(const pc_dataset *references, const pc_dataset *queries,
                             const pc_neighbors_options *options, pc_result **result)
{
    return pc_solve(references, __func__, solve, &(struct search){queries, NULL, options}, result);
}

struct pc_index {
    pc_comm *comm;
    pc_space space;
    pc_references references;
};

struct creation {
    const pc_description *data;
    const pc_neighbors_options *options;
    bool has_place;
    pc_index *made;
};

static void create_index(pc_job *job, void *argument)
{
    struct creation *creation = argument;
    pc_demand(job, creation->has_place, "the place for the new pc_index is NULL");
    pc_neighbors_options options;
    pc_options_load(job, &table, creation->options, &options);
    pc_survey survey;
    const pc_points points = pc_points_open(job, creation->data, &survey);
    const pc_points found_among = findable(job, &points, &survey);

    pc_index *index = pc_alloc(job, 1, sizeof *index);
    index->space = pc_space_keep(job, &creation->data->space);
    index->references = pc_references_lay_out(job, &found_among, workload_of(&options, 1e15, true));
    pc_route_free(job, &index->references.placement.route);
    pc_keep_everything(job);
    creation->made = index;
}

pc_status pc_index_create(const pc_dataset *references, const pc_neighbors_options *options,
                          pc_index **index)
{
    struct creation creation = {references ? references->description : NULL, options, index != NULL,
                                NULL};
    pc_comm *comm = pc_dataset_comm(references);
    const pc_status status = pc_run(comm, __func__, create_index, &creation);
    if (status == PC_OK && creation.made != NULL)
        creation.made->comm = pc_comm_retain(comm);
    if (index != NULL)
        *index = status == PC_OK ? creation.made : NULL;
    return status;
}

static void query_index(pc_job *job, const pc_description *data, const void *argument,
                        pc_result *result)
{
    const struct search *search = argument;
    const pc_index *index = search->index;
    pc_demand(job, index != NULL && index->comm == job->comm,
              "the index is NULL, or on another pc_comm than the queries");
    pc_neighbors_options options;
    pc_options_load(job, &table, search->options, &options);
    pc_survey survey;
    const pc_points queries = open_queries(job, data, &index->space, &survey);
    const pc_questions questions = pose(job, data, &queries, &options, index->references.total);
    pc_answer_into(job, inquiry_of(&index->references, &questions, &options), result);
}

pc_status pc_index_query(const pc_index *index, const pc_dataset *queries,
                         const pc_neighbors_options *options, pc_result **result)
{
    return pc_solve(queries, __func__, query_index, &(struct search){NULL, index, options}, result);
}

void pc_index_destroy(pc_index *index)
{
    if (index == NULL)
        return;
    pc_comm_release(index->comm);
    pc_ledger_free(index);
}
