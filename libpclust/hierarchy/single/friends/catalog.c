#include "hierarchy/single/friends/catalog.h"

#include "hierarchy/single/friends/groups.h"
#include "pclust/friends.h"

static const char catalog_kind;

struct catalog {
    const int64_t *starts; /* of each rank's range, and their end */
    const double *descriptions;
};

static size_t description_size(const pc_result *result)
{
    return (size_t)(PC_GROUP_CENTER + result->space.dims) * sizeof(double);
}

void pc_result_set_catalog(pc_job *job, pc_result *result, const pc_numbering *numbering,
                           double *descriptions)
{
    const struct catalog catalog = {
        pc_keep(job, pc_duplicate(job, numbering->starts, job->ranks + 1, sizeof(int64_t))),
        pc_keep(job, pc_numbering_deliver(job, numbering, descriptions, description_size(result)))};
    result->clusters = catalog.starts[job->ranks];
    pc_result_set_details(job, result, &catalog_kind, &catalog, sizeof catalog);
}

struct request {
    const pc_result *result;
    int64_t first;
    int64_t count;
    int64_t *sizes;
    double *weights;
    double *centers;
};

/* Collective. Keepers hold ascending ranges, so what they send arrives in order. */
static const double *fetch(pc_job *job, const struct catalog *catalog,
                           const struct request *request)
{
    const int64_t wanted[] = {request->first, request->first + request->count};
    const int64_t *ranges = pc_gather(job, wanted, 2, sizeof *wanted, NULL);
    const int64_t own_first = catalog->starts[job->rank];
    const int64_t own_end = catalog->starts[job->rank + 1];
    int64_t *starts = pc_alloc_zero(job, job->ranks + 1, sizeof *starts);
    for (int rank = 0; rank < job->ranks; rank++) {
        const int64_t overlap =
            pc_min(ranges[2 * rank + 1], own_end) - pc_max(ranges[2 * rank], own_first);
        starts[rank + 1] = starts[rank] + pc_max(overlap, 0);
    }

    const size_t size = description_size(request->result);
    const int64_t length = (int64_t)(size / sizeof(double));
    double *parcels = pc_alloc(job, starts[job->ranks], size);
    for (int rank = 0; rank < job->ranks; rank++) {
        const int64_t first = pc_min(pc_max(ranges[2 * rank], own_first), own_end) - own_first;
        pc_copy(parcels + starts[rank] * length, catalog->descriptions + first * length,
                starts[rank + 1] - starts[rank], size);
    }
    return pc_exchange(job, parcels, starts, pc_receive_starts(job, starts), size);
}

static void read_groups(pc_job *job, void *argument)
{
    const struct request *request = argument;
    const struct catalog *catalog = pc_result_details(request->result, &catalog_kind);
    pc_demand(job, catalog != NULL, "the result is not one from pc_friends_solve");
    const int64_t groups = request->result->clusters;
    pc_demand_range(job, "the start of the range", request->first, 0, groups);
    pc_demand_range(job, "the length of the range", request->count, 0, groups - request->first);

    const int64_t dims = request->result->space.dims;
    const double *description = fetch(job, catalog, request);
    for (int64_t i = 0; i < request->count; i++, description += PC_GROUP_CENTER + dims) {
        if (request->sizes != NULL)
            request->sizes[i] = (int64_t)description[PC_GROUP_SIZE];
        if (request->weights != NULL)
            request->weights[i] = description[PC_GROUP_WEIGHT];
        if (request->centers != NULL)
            pc_copy(request->centers + i * dims, description + PC_GROUP_CENTER, dims,
                    sizeof(double));
    }
}

pc_status pc_friends_groups(const pc_result *result, int64_t first, int64_t count, int64_t *sizes,
                            double *weights, double *centers)
{
    return pc_run(result ? result->comm : NULL, __func__, read_groups,
                  &(struct request){result, first, count, sizes, weights, centers});
}
