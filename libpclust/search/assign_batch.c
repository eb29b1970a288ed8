/* Settling the labels of a batch's doubtful points: by bounds first, and then by distances. */
#include "base/sort.h"
#include "search/assigner.h"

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

/* Leaves the listed points' two nearest in the group in workspace->found. */
static void scan_group(const pc_batch *batch, int64_t group, const int32_t *listed, int64_t count)
{
    const pc_assigner *assigner = batch->assigner;
    const pc_frame *frame = &assigner->frame;
    pc_workspace *workspace = batch->workspace;
    if (assigner->shorts)
        assigner->kernels->nearest_by_shorts(frame->norm.dims, batch->rounded, listed, count,
                                             panels_of(assigner, group),
                                             panel_count(assigner, group), &workspace->found);
    else
        assigner->kernels->nearest_by_floats(
            &(pc_float_frame){&frame->norm, frame->box, frame->box_length, frame->slack},
            batch->rounded, listed, count, assigner->centers.rounded, assigner->centers.count,
            workspace->panel, &workspace->found);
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

/* Scanning its own group first tightens a point's upper bound, which spares it other groups. */
static void scan_homes(const pc_batch *batch, int64_t count)
{
    const pc_center_table *centers = &batch->assigner->centers;
    pc_workspace *workspace = batch->workspace;
    int32_t *starts = workspace->group_starts;
    memset(starts, 0, (size_t)(centers->groups + 2) * sizeof *starts);
    for (int64_t i = 0; i < count; i++) {
        const int32_t point = workspace->doubtful[i];
        workspace->homes[point] = centers->group_of[batch->labels[point]];
        starts[workspace->homes[point] + 2]++;
    }
    for (int64_t group = 0; group < centers->groups; group++)
        starts[group + 2] += starts[group + 1];
    for (int64_t i = 0; i < count; i++) {
        const int32_t point = workspace->doubtful[i];
        workspace->listed[starts[workspace->homes[point] + 1]++] = point;
    }
    for (int64_t group = 0; group < centers->groups; group++)
        scan_home(batch, group, workspace->listed + starts[group],
                  starts[group + 1] - starts[group]);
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

void pc_settle(const pc_batch *batch, int64_t count)
{
    const pc_assigner *assigner = batch->assigner;
    const int64_t groups = assigner->centers.groups;
    pc_workspace *workspace = batch->workspace;
    if (groups == 1) {
        scan_home(batch, 0, workspace->doubtful, count);
    } else {
        scan_homes(batch, count);
        for (int64_t group = 0; group < groups; group++)
            scan_visitors(batch, group);
    }

    const int64_t ambiguous =
        assigner->kernels->doubtful(batch->uppers, batch->lowers, groups, assigner->batch_size,
                                    batch->count, workspace->listed);
    for (int64_t i = 0; i < ambiguous; i++) {
        if (i + 1 < ambiguous)
            pc_point_prefetch(&assigner->points, batch->first + workspace->listed[i + 1]);
        verify(batch, workspace->listed[i]);
    }
}
