/* Preparing the centres for a pass: their groups, their rounded form and their drifts. */
#include "search/assigner.h"

enum { SPLIT_ROUNDS = 3, VALUES_PER_TASK = 1 << 14 };

void pc_round_points(const pc_assigner *assigner, pc_workspace *workspace, const double *points,
                     int64_t count, float *out)
{
    const pc_frame *frame = &assigner->frame;
    if (assigner->shorts)
        assigner->kernels->round_to_shorts(points, count, frame->origin, frame->scale,
                                           frame->norm.dims, workspace->panel, out);
    else
        assigner->kernels->round_to_floats(points, count, frame->origin, frame->scale,
                                           frame->norm.dims, out);
}

static void average(const pc_assigner *assigner, const pc_entry *entries, int64_t count,
                    double *restrict mean)
{
    const int64_t dims = assigner->points.norm.dims;
    const double share = 1 / (double)count;
    memset(mean, 0, (size_t)dims * sizeof *mean);
    for (int64_t i = 0; i < count; i++)
        for (int64_t axis = 0; axis < dims; axis++)
            mean[axis] += share * assigner->centers.values[entries[i].id * dims + axis];
}

/* Reorders the centres by a few rounds of 2-means, in which the first side holds `half`. */
static void split(const pc_assigner *assigner, pc_entry *entries, int64_t count, int64_t half,
                  double *means)
{
    const pc_points *points = &assigner->points;
    const int64_t dims = points->norm.dims;
    for (int round = 0; round < SPLIT_ROUNDS; round++) {
        average(assigner, entries, round == 0 ? 1 : half, means);
        average(assigner, entries + half, count - half, means + dims);
        for (int64_t i = 0; i < count; i++) {
            const double *center = assigner->centers.values + entries[i].id * dims;
            entries[i].key =
                pc_distance(points, center, means) - pc_distance(points, center, means + dims);
        }
        pc_select(entries, count, half);
    }
}

/* A group's bound is as low as its nearest centre, so centres that lie together belong together. */
static void gather_neighbours(const pc_assigner *assigner, pc_entry *entries, int64_t size)
{
    const pc_center_table *centers = &assigner->centers;
    double *means = pc_alloc(assigner->job, 2 * assigner->points.norm.dims, sizeof *means);
    int64_t half = size;
    while (2 * half < centers->count)
        half *= 2;
    for (; half >= size; half /= 2)
        for (int64_t first = 0; first + half < centers->count; first += 2 * half)
            split(assigner, entries + first, pc_min(2 * half, centers->count - first), half, means);
    pc_free(assigner->job, means);
}

static void form_groups(pc_assigner *assigner)
{
    pc_center_table *centers = &assigner->centers;
    centers->groups = pc_divide_up(centers->count, centers->group_size);
    pc_entry *entries = pc_alloc(assigner->job, centers->count, sizeof *entries);
    for (int64_t center = 0; center < centers->count; center++)
        entries[center].id = center;
    if (assigner->plan.follows && centers->groups > 1)
        gather_neighbours(assigner, entries, centers->group_size);
    for (int64_t place = 0; place < centers->count; place++) {
        centers->order[place] = (int32_t)entries[place].id;
        centers->group_of[entries[place].id] = (int32_t)(place / centers->group_size);
    }
    if (centers->list_length > 0) {
        const int64_t size = pc_divide_up(centers->count, PC_DISTRICTS);
        gather_neighbours(assigner, entries, size);
        for (int64_t place = 0; place < centers->count; place++)
            centers->district_of[entries[place].id] = (int32_t)(place / size);
    }
    pc_free(assigner->job, entries);
}

static void round_center(const pc_assigner *assigner, pc_workspace *workspace, int64_t place)
{
    const pc_center_table *centers = &assigner->centers;
    const double *center = centers->values + centers->order[place] * assigner->points.norm.dims;
    const int64_t length = assigner->rounded_length;
    if (!assigner->shorts) {
        pc_round_points(assigner, workspace, center, 1, centers->rounded + place * length);
        return;
    }
    const int64_t width = assigner->frame.kernels->panel_width;
    const int64_t lane = place % width;
    float *column = centers->rounded + (place - lane) * length + lane;
    pc_round_points(assigner, workspace, center, 1, workspace->rounded);
    for (int64_t word = 0; word < length; word++)
        pc_copy_item(column, word * width, workspace->rounded, word, sizeof *column);
}

static void blank_last_panel(const pc_assigner *assigner)
{
    const int64_t width = assigner->frame.kernels->panel_width;
    const int64_t length = assigner->rounded_length;
    float *panel =
        assigner->centers.rounded + (assigner->centers.count - 1) / width * width * length;
    memset(panel, 0, (size_t)(width * length) * sizeof *panel);
    for (int64_t lane = 0; lane < width; lane++)
        panel[(length - PC_SHORT_TERMS + PC_SHORT_SQUARE) * width + lane] = PC_NO_CENTER;
}

static void measure_drift(const pc_assigner *assigner, int64_t center)
{
    const pc_center_table *centers = &assigner->centers;
    const pc_norm *norm = &assigner->points.norm;
    const double *now = centers->values + center * norm->dims;
    double *before = centers->previous + center * norm->dims;
    const double reduced = assigner->primed ? pc_distance(&assigner->points, before, now) : 0;
    const float limit = pc_frame_limit(&assigner->frame, reduced);
    centers->drifts[center] = (norm->fold == PC_FOLD_SQUARES ? sqrtf(limit) : limit) + PC_UNDERFLOW;
    pc_copy(before, now, norm->dims, sizeof *now);
}

static void prepare_centers(void *context, int64_t first, int64_t end, int worker)
{
    const pc_assigner *assigner = context;
    for (int64_t place = first; place < end; place++) {
        round_center(assigner, &assigner->workspaces[worker], place);
        if (assigner->plan.follows)
            measure_drift(assigner, assigner->centers.order[place]);
    }
}

void pc_set_centers(pc_assigner *assigner, const double *values, int64_t count)
{
    pc_center_table *centers = &assigner->centers;
    const bool following = assigner->plan.follows && assigner->primed;
    centers->values = values;
    centers->count = count;
    if (!following)
        form_groups(assigner);
    if (assigner->shorts)
        blank_last_panel(assigner);
    const int64_t grain = VALUES_PER_TASK / assigner->points.norm.dims + 1;
    pc_parallel(assigner->job, NULL, count, pc_round_up(grain, PC_MOST_PANEL_WIDTH),
                prepare_centers, assigner);
    if (following && centers->list_length > 0)
        pc_list_districts(assigner);

    memset(centers->group_drifts, 0, (size_t)centers->groups * sizeof *centers->group_drifts);
    for (int64_t center = 0; following && center < count; center++) {
        float *largest = &centers->group_drifts[centers->group_of[center]];
        *largest = (float)pc_greater(*largest, centers->drifts[center]);
    }
}
