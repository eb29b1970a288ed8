/* With few axes, a point's nearest centre lies near its last one. So the centres are divided into
 * districts, and each district lists the centres around it for its points to try first. */
#include "search/assigner.h"

enum { MOST_DIMS = 4, FEWEST_CENTERS = 96 };

/* Listing compares all pairs of centres, which must cost little beside a pass over the points. */
int64_t pc_district_list_length(const pc_assigner *assigner)
{
    const pc_norm *norm = &assigner->points.norm;
    const int64_t count = assigner->plan.centers;
    if (!assigner->plan.follows || norm->dims > MOST_DIMS || count < FEWEST_CENTERS ||
        count * count > 8 * assigner->points.rows.count)
        return 0;
    return pc_divide_up(count, PC_DISTRICTS) * (norm->dims <= 2 ? 3 : 2 * norm->dims - 1);
}

static void distances_from(const pc_assigner *assigner, int64_t center, const int32_t *others,
                           int64_t count, double *distances)
{
    const pc_points *points = &assigner->points;
    const double *values = assigner->centers.values;
    points->kernels->distance->chosen(&points->norm, values + center * points->norm.dims, values,
                                      others, count, distances);
}

/* Orders workspace->rivals so that the listed centres come first, the district's own among them. */
static void choose_listed(const pc_assigner *assigner, pc_workspace *workspace, int64_t district)
{
    const pc_center_table *centers = &assigner->centers;
    pc_entry *entries = workspace->entries;
    for (int64_t center = 0; center < centers->count; center++)
        entries[center] = (pc_entry){INFINITY, center};
    for (int64_t member = 0; member < centers->count; member++) {
        if (centers->district_of[member] != district)
            continue;
        distances_from(assigner, member, centers->order, centers->count, workspace->distances);
        for (int64_t center = 0; center < centers->count; center++)
            entries[center].key = pc_lesser(entries[center].key, workspace->distances[center]);
        entries[member].key = -1;
    }
    pc_select(entries, centers->count, centers->list_length);
    for (int64_t place = 0; place < centers->count; place++)
        workspace->rivals[place] = (int32_t)entries[place].id;
}

static float reach_of(const pc_assigner *assigner, pc_workspace *workspace, int64_t center)
{
    const pc_frame *frame = &assigner->frame;
    const int64_t unlisted = assigner->centers.count - assigner->centers.list_length;
    distances_from(assigner, center, workspace->rivals + assigner->centers.list_length, unlisted,
                   workspace->distances);
    double least = INFINITY;
    for (int64_t i = 0; i < unlisted; i++)
        least = pc_lesser(least, workspace->distances[i]);
    const double reach = (frame->norm.fold == PC_FOLD_SQUARES ? sqrt(least) : least) * frame->scale;
    return (float)(pc_lesser(reach, PC_CLAMP) * (1 - 0x1p-20) - PC_UNDERFLOW);
}

static void list_districts(void *context, int64_t first, int64_t end, int worker)
{
    const pc_assigner *assigner = context;
    const pc_center_table *centers = &assigner->centers;
    pc_workspace *workspace = &assigner->workspaces[worker];
    const int64_t dims = assigner->points.norm.dims;
    for (int64_t district = first; district < end; district++) {
        choose_listed(assigner, workspace, district);
        for (int64_t i = 0; i < centers->list_length; i++) {
            const int64_t place = district * centers->list_length + i;
            centers->lists[place] = workspace->rivals[i];
            pc_copy_item(centers->rounded_lists, place, centers->rounded, workspace->rivals[i],
                         (size_t)dims * sizeof(float));
        }
        for (int64_t center = 0; center < centers->count; center++)
            if (centers->district_of[center] == district)
                centers->reaches[center] = reach_of(assigner, workspace, center);
    }
}

void pc_list_districts(pc_assigner *assigner)
{
    pc_parallel(assigner->job, NULL, PC_DISTRICTS, 1, list_districts, assigner);
}
