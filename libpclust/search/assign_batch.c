/* Settling the labels of a batch's doubtful points: by bounds first, and then by distances. */
#include "search/assigner.h"

/* Fewer points than this would leave most of each district's panel empty. */
enum { FEWEST_FOR_DISTRICTS = 6 * PC_DISTRICTS };

static float lesser(float a, float b)
{
    return a < b ? a : b;
}

static float *lowers_of(const pc_batch *batch, int64_t group)
{
    return batch->lowers + group * batch->assigner->batch_size;
}

static int64_t group_count(const pc_center_table *centers, int64_t group)
{
    return pc_min(centers->group_size, centers->count - group * centers->group_size);
}

static const float *panels_of(const pc_assigner *assigner, int64_t group)
{
    return assigner->centers.rounded +
           group * assigner->centers.group_size * assigner->rounded_length;
}

static int64_t panel_count(const pc_assigner *assigner, int64_t group)
{
    return pc_divide_up(group_count(&assigner->centers, group),
                        assigner->frame.kernels->panel_width);
}

/* These two leave the listed points' two nearest in workspace->found. */
static void scan_floats(const pc_batch *batch, const float *centers, int64_t center_count,
                        const int32_t *listed, int64_t count)
{
    const pc_frame *frame = &batch->assigner->frame;
    batch->assigner->kernels->nearest_by_floats(
        &(pc_float_frame){&frame->norm, frame->box, frame->box_length, frame->slack},
        batch->rounded, listed, count, centers, center_count, batch->workspace->panel,
        &batch->workspace->found);
}

static void scan_group(const pc_batch *batch, int64_t group, const int32_t *listed, int64_t count)
{
    const pc_assigner *assigner = batch->assigner;
    if (assigner->shorts)
        assigner->kernels->nearest_by_shorts(
            assigner->frame.norm.dims, batch->rounded, listed, count, panels_of(assigner, group),
            panel_count(assigner, group), &batch->workspace->found);
    else
        scan_floats(batch, assigner->centers.rounded, assigner->centers.count, listed, count);
}

/* For points whose own centre is in the group, so that its best replaces all they knew of it. */
static void scan_home(const pc_batch *batch, int64_t group, const int32_t *listed, int64_t count)
{
    scan_group(batch, group, listed, count);
    const pc_center_table *centers = &batch->assigner->centers;
    const int32_t *order = centers->order + group * centers->group_size;
    const pc_two_nearest found = batch->workspace->found;
    float *own_lowers = batch->workspace->own_lowers;
    float *lowers = lowers_of(batch, group);
    for (int64_t i = 0; i < count; i++) {
        const int32_t point = listed[i];
        batch->labels[point] = order[found.places[i]];
        batch->uppers[point] = found.uppers[i];
        own_lowers[point] = found.lowers[i];
        lowers[point] = found.seconds[i];
    }
}

/* A centre that is not listed is at least the own centre's reach, less the upper bound, away. */
static void scan_district(const pc_batch *batch, int64_t district, const int32_t *listed,
                          int64_t count)
{
    const pc_center_table *centers = &batch->assigner->centers;
    const int64_t start = district * centers->list_length;
    scan_floats(batch, centers->rounded_lists + start * batch->assigner->rounded_length,
                centers->list_length, listed, count);
    const pc_two_nearest found = batch->workspace->found;
    for (int64_t i = 0; i < count; i++) {
        const int32_t point = listed[i];
        const float unlisted = centers->reaches[batch->labels[point]] - batch->uppers[point];
        batch->labels[point] = centers->lists[start + found.places[i]];
        batch->uppers[point] = found.uppers[i];
        batch->lowers[point] = lesser(found.seconds[i], unlisted);
    }
}

typedef void (*home_scan)(const pc_batch *batch, int64_t home, const int32_t *listed,
                          int64_t count);

/* Sorts the doubtful points by the group or district of their centre, and scans each of those. */
static void scan_homes(const pc_batch *batch, int64_t count, const int32_t *home_of, int64_t homes,
                       home_scan scan)
{
    pc_workspace *workspace = batch->workspace;
    int32_t *starts = workspace->group_starts;
    memset(starts, 0, (size_t)(homes + 2) * sizeof *starts);
    for (int64_t i = 0; i < count; i++) {
        const int32_t point = workspace->doubtful[i];
        workspace->homes[point] = home_of[batch->labels[point]];
        starts[workspace->homes[point] + 2]++;
    }
    for (int64_t home = 0; home < homes; home++)
        starts[home + 2] += starts[home + 1];
    for (int64_t i = 0; i < count; i++) {
        const int32_t point = workspace->doubtful[i];
        workspace->listed[starts[workspace->homes[point] + 1]++] = point;
    }
    for (int64_t home = 0; home < homes; home++)
        scan(batch, home, workspace->listed + starts[home], starts[home + 1] - starts[home]);
}

/* The centre that a point leaves becomes one of the others in its group. */
static void relabel(const pc_batch *batch, int32_t point, int32_t label)
{
    float *lower =
        lowers_of(batch, batch->assigner->centers.group_of[batch->labels[point]]) + point;
    *lower = lesser(*lower, batch->workspace->own_lowers[point]);
    batch->labels[point] = label;
}

static void scan_visitors(const pc_batch *batch, int64_t group)
{
    const pc_center_table *centers = &batch->assigner->centers;
    pc_workspace *workspace = batch->workspace;
    float *lowers = lowers_of(batch, group);
    int32_t *listed = workspace->listed;
    const int64_t doubtful =
        batch->assigner->kernels->doubtful(batch->uppers, lowers, 1, 0, batch->count, listed);
    int64_t count = 0;
    for (int64_t i = 0; i < doubtful; i++) {
        listed[count] = listed[i];
        count += workspace->homes[listed[i]] != group;
    }
    scan_group(batch, group, listed, count);

    const pc_two_nearest found = workspace->found;
    for (int64_t i = 0; i < count; i++) {
        const int32_t point = listed[i];
        lowers[point] = found.lowers[i];
        if (found.uppers[i] >= batch->uppers[point])
            continue;
        relabel(batch, point, centers->order[group * centers->group_size + found.places[i]]);
        batch->uppers[point] = found.uppers[i];
        workspace->own_lowers[point] = found.lowers[i];
        lowers[point] = found.seconds[i];
    }
}

/* Lists the centres that the shorts cannot rule out, the point's own among them. */
static int64_t list_rivals(const pc_batch *batch, int32_t point)
{
    const pc_assigner *assigner = batch->assigner;
    const pc_center_table *centers = &assigner->centers;
    pc_workspace *workspace = batch->workspace;
    const float upper = batch->uppers[point];
    int32_t *rivals = workspace->rivals;
    int64_t count = 0;
    for (int64_t group = 0; group < centers->groups; group++) {
        if (lowers_of(batch, group)[point] > upper &&
            group != centers->group_of[batch->labels[point]])
            continue;
        assigner->kernels->short_bounds(
            assigner->frame.norm.dims, batch->rounded + point * assigner->rounded_length,
            panels_of(assigner, group), panel_count(assigner, group), workspace->bounds);
        const int64_t end =
            count + assigner->frame.kernels->collect(workspace->bounds, group_count(centers, group),
                                                     upper * upper, rivals + count);
        for (; count < end; count++)
            rivals[count] = centers->order[group * centers->group_size + rivals[count]];
    }
    return count;
}

/* The upper bound stays, since the centre that wins is no farther than the one it was for. */
static void verify(const pc_batch *batch, int32_t point)
{
    const pc_assigner *assigner = batch->assigner;
    const pc_points *points = &assigner->points;
    pc_workspace *workspace = batch->workspace;
    const int32_t *rivals = assigner->shorts ? workspace->rivals : assigner->centers.order;
    const int64_t count = assigner->shorts ? list_rivals(batch, point) : assigner->centers.count;
    points->kernels->distance->chosen(
        &points->norm, pc_point(points, batch->first + point, workspace->block),
        assigner->centers.values, rivals, count, workspace->distances);
    pc_entry best = {INFINITY, INT32_MAX};
    for (int64_t i = 0; i < count; i++) {
        const pc_entry rival = {workspace->distances[i], rivals[i]};
        if (rival.key <= best.key && pc_before(rival, best))
            best = rival;
    }
    if (best.id != batch->labels[point])
        relabel(batch, point, (int32_t)best.id);
    workspace->own_lowers[point] = 0;
    workspace->verified += count;
}

/* Fills workspace->listed. */
static int64_t list_unsettled(const pc_batch *batch)
{
    const pc_assigner *assigner = batch->assigner;
    return assigner->kernels->doubtful(batch->uppers, batch->lowers, assigner->centers.groups,
                                       assigner->batch_size, batch->count,
                                       batch->workspace->listed);
}

void pc_settle(const pc_batch *batch, int64_t count)
{
    const pc_assigner *assigner = batch->assigner;
    const pc_center_table *centers = &assigner->centers;
    pc_workspace *workspace = batch->workspace;
    if (centers->groups > 1) {
        /* Its own group tightens a point's upper bound, which spares it other groups. */
        scan_homes(batch, count, centers->group_of, centers->groups, scan_home);
        for (int64_t group = 0; group < centers->groups; group++)
            scan_visitors(batch, group);
    } else if (centers->list_length > 0 && assigner->primed && count > FEWEST_FOR_DISTRICTS) {
        scan_homes(batch, count, centers->district_of, PC_DISTRICTS, scan_district);
        scan_home(batch, 0, workspace->listed, list_unsettled(batch));
    } else {
        scan_home(batch, 0, workspace->doubtful, count);
    }

    const int64_t ambiguous = list_unsettled(batch);
    for (int64_t i = 0; i < ambiguous; i++) {
        if (i + 1 < ambiguous)
            pc_point_prefetch(&assigner->points, batch->first + workspace->listed[i + 1]);
        verify(batch, workspace->listed[i]);
    }
}
