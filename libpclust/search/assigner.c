/* An assigner's memory, and its passes over the points. */
#include "search/assigner.h"

enum {
    FEWEST_SHORT_DIMS = 12,
    MOST_SHORT_DIMS = 1 << 15,
    LARGEST_BATCH = 2048,
    BATCH_BYTES = 1 << 18,      /* of rounded points, which stay in the second-level cache */
    LEAST_BATCH_WORK = 1 << 18, /* products that are worth a task */
    LEAST_GROUP_WORK = 2048,    /* products that are worth a bound */
    LARGEST_GROUP = 1 << 16,    /* so that a place leaves a key some precision */
    OFFERED_GROUP = 256,
    /* Floats cost as much more than shorts as verifying one pair in this many. */
    PAIRS_PER_VERIFIED = 6
};

int64_t pc_point_allowance(const pc_points *points)
{
    const int64_t view_bytes = (points->lengths ? 8 : 0) + (points->rows.places ? 4 : 0);
    return points->norm.dims * pc_type_size(points->layout.type) / 2 + 32 - view_bytes;
}

/* The bounds may take half of the allowance. */
static int64_t choose_group_size(const pc_assigner *assigner)
{
    const pc_assigner_plan *plan = &assigner->plan;
    if (!assigner->shorts)
        return plan->centers;
    if (!plan->follows)
        return OFFERED_GROUP;
    const int64_t most_groups = pc_max(plan->point_bytes / 2 / (int64_t)sizeof(float), 1);
    const int64_t size = pc_max(pc_divide_up(plan->centers, most_groups),
                                LEAST_GROUP_WORK / assigner->points.norm.dims);
    return pc_round_up(pc_min(pc_max(size, 1), LARGEST_GROUP),
                       assigner->frame.kernels->panel_width);
}

static int64_t choose_batch_size(const pc_assigner *assigner)
{
    const int64_t count = assigner->points.rows.count;
    const int64_t worthwhile =
        LEAST_BATCH_WORK / (assigner->plan.centers * assigner->rounded_length);
    const int64_t fair_share = pc_max(count / (8 * (int64_t)assigner->job->threads), worthwhile);
    const int64_t in_cache = pc_min(BATCH_BYTES / (4 * assigner->rounded_length), LARGEST_BATCH);
    return pc_round_up(pc_max(pc_min(pc_min(fair_share, count), in_cache), 1), PC_MOST_PANEL_WIDTH);
}

/* Cuts arrays from one block. Without a block, it only adds up their sizes. */
struct cutter {
    char *block;
    int64_t used;
};

static void *cut(struct cutter *cutter, int64_t count, size_t size)
{
    void *array = cutter->block ? cutter->block + cutter->used : NULL;
    cutter->used += pc_round_up(count * (int64_t)size, 64);
    return array;
}

static pc_workspace cut_workspace(const pc_assigner *assigner, struct cutter *cutter)
{
    const int64_t dims = assigner->points.norm.dims;
    const int64_t batch = assigner->batch_size;
    const int64_t groups = assigner->centers.groups;
    const int64_t centers = pc_round_up(assigner->plan.centers, PC_MOST_PANEL_WIDTH);
    const int64_t unkept = assigner->plan.follows ? 0 : batch;
    const bool rounds_batches = assigner->kept_count < assigner->points.rows.count;
    pc_workspace made = {0};
    made.block = cut(cutter, pc_points_per_block(&assigner->points) * dims, sizeof(double));
    made.panel = cut(cutter, dims * (assigner->shorts ? 1 : PC_MOST_PANEL_WIDTH), sizeof(float));
    made.rounded =
        cut(cutter, (rounds_batches ? batch : 1) * assigner->rounded_length, sizeof(float));
    made.doubtful = cut(cutter, batch, sizeof(int32_t));
    made.listed = cut(cutter, batch, sizeof(int32_t));
    made.earlier_labels = cut(cutter, batch, sizeof(int32_t));
    made.homes = cut(cutter, batch, sizeof(int32_t));
    made.group_starts = cut(cutter, pc_max(groups, PC_DISTRICTS) + 2, sizeof(int32_t));
    made.own_lowers = cut(cutter, batch, sizeof(float));
    made.found.places = cut(cutter, batch, sizeof(int32_t));
    made.found.lowers = cut(cutter, batch, sizeof(float));
    made.found.uppers = cut(cutter, batch, sizeof(float));
    made.found.seconds = cut(cutter, batch, sizeof(float));
    made.moves = cut(cutter, batch, sizeof(pc_move));
    made.bounds = cut(cutter, centers, sizeof(float));
    made.rivals = cut(cutter, centers, sizeof(int32_t));
    made.distances = cut(cutter, centers, sizeof(double));
    made.entries = cut(cutter, assigner->centers.list_length > 0 ? centers : 0, sizeof(pc_entry));
    made.labels = cut(cutter, unkept, sizeof(int32_t));
    made.uppers = cut(cutter, unkept, sizeof(float));
    made.lowers = cut(cutter, unkept * groups, sizeof(float));
    return made;
}

static int64_t cut_arrays(pc_assigner *assigner, char *block)
{
    struct cutter cutter = {block, 0};
    pc_center_table *centers = &assigner->centers;
    const int64_t count = pc_round_up(assigner->plan.centers, PC_MOST_PANEL_WIDTH);
    const int64_t followed = assigner->plan.follows ? assigner->plan.centers : 0;
    centers->order = cut(&cutter, count, sizeof(int32_t));
    centers->group_of = cut(&cutter, count, sizeof(int32_t));
    centers->rounded = cut(&cutter, count * assigner->rounded_length, sizeof(float));
    centers->previous = cut(&cutter, followed * assigner->points.norm.dims, sizeof(double));
    centers->drifts = cut(&cutter, followed, sizeof(float));
    centers->group_drifts = cut(&cutter, centers->groups, sizeof(float));
    const int64_t listed = PC_DISTRICTS * centers->list_length;
    centers->district_of = cut(&cutter, followed, sizeof(int32_t));
    centers->lists = cut(&cutter, listed, sizeof(int32_t));
    centers->rounded_lists = cut(&cutter, listed * assigner->rounded_length, sizeof(float));
    centers->reaches = cut(&cutter, followed, sizeof(float));
    for (int worker = 0; worker < assigner->job->threads; worker++)
        assigner->workspaces[worker] = cut_workspace(assigner, &cutter);
    return cutter.used;
}

static void set_precision(pc_assigner *assigner, bool shorts)
{
    pc_job *job = assigner->job;
    const int64_t dims = assigner->points.norm.dims;
    pc_center_table *centers = &assigner->centers;
    assigner->shorts = shorts;
    assigner->primed = false;
    assigner->rounded_length = shorts ? pc_divide_up(dims, 2) + PC_SHORT_TERMS : dims;
    assigner->batch_size = choose_batch_size(assigner);
    centers->list_length = pc_district_list_length(assigner);
    centers->group_size = choose_group_size(assigner);
    centers->groups = pc_divide_up(assigner->plan.centers, centers->group_size);

    const int64_t room = pc_round_up(assigner->points.rows.count, assigner->batch_size);
    const int64_t bounded = assigner->plan.follows ? room : 0;
    assigner->uppers = pc_alloc(job, bounded, sizeof(float));
    assigner->lowers = pc_alloc(job, bounded * centers->groups, sizeof(float));

    /* Rounding a point again costs little beside its scan, so a tight budget keeps fewer. */
    int64_t spare = assigner->plan.point_bytes * room - 4 * bounded * (2 + centers->groups);
    if (spare > BATCH_BYTES * 4)
        spare = pc_min(spare, pc_memory_left(job) / 2);
    const int64_t fitting = pc_max(spare, 0) / (4 * assigner->rounded_length);
    assigner->kept_count = pc_min(fitting - fitting % assigner->batch_size, room);
    assigner->kept = pc_alloc(job, assigner->kept_count * assigner->rounded_length, sizeof(float));

    assigner->memory = pc_alloc_zero(job, cut_arrays(assigner, NULL), 1);
    cut_arrays(assigner, assigner->memory);
}

static void free_arrays(const pc_assigner *assigner)
{
    pc_free(assigner->job, assigner->uppers);
    pc_free(assigner->job, assigner->lowers);
    pc_free(assigner->job, assigner->kept);
    pc_free(assigner->job, assigner->memory);
}

pc_assigner *pc_assigner_create(pc_job *job, const pc_points *points, pc_assigner_plan plan)
{
    pc_assigner *assigner = pc_alloc_zero(job, 1, sizeof *assigner);
    assigner->job = job;
    assigner->points = *points;
    assigner->plan = plan;
    assigner->frame = pc_frame_fit(job, points);
    assigner->kernels = points->kernels->filter->assign;
    assigner->workspaces = pc_alloc(job, job->threads, sizeof *assigner->workspaces);
    const pc_norm *norm = &points->norm;
    set_precision(assigner, norm->fold == PC_FOLD_SQUARES && norm->box == NULL &&
                                norm->dims >= FEWEST_SHORT_DIMS && norm->dims <= MOST_SHORT_DIMS);
    return assigner;
}

void pc_assigner_free(pc_assigner *assigner)
{
    free_arrays(assigner);
    pc_frame_free(assigner->job, &assigner->frame);
    pc_free(assigner->job, assigner->workspaces);
    pc_free(assigner->job, assigner);
}

struct pass {
    const pc_assigner *assigner;
    int32_t *labels; /* if it follows */
    const double *limits;
    pc_take_moves take;
    void *context;
};

/* Lists the points whose bounds leave their label in doubt, which at first is all of them. */
static int64_t list_doubtful(const pc_batch *batch)
{
    const pc_assigner *assigner = batch->assigner;
    const pc_center_table *centers = &assigner->centers;
    const int64_t size = assigner->batch_size;
    int32_t *doubtful = batch->workspace->doubtful;
    if (assigner->plan.follows && assigner->primed) {
        assigner->kernels->loosen(batch->labels, centers->drifts, centers->group_drifts,
                                  centers->groups, batch->count, batch->uppers, batch->lowers,
                                  size);
        return assigner->kernels->doubtful(batch->uppers, batch->lowers, centers->groups, size,
                                           batch->count, doubtful);
    }
    if (!assigner->labelled)
        memset(batch->labels, 0, (size_t)batch->count * sizeof *batch->labels);
    memset(batch->uppers, 0, (size_t)size * sizeof *batch->uppers);
    memset(batch->lowers, 0, (size_t)(size * centers->groups) * sizeof *batch->lowers);
    for (int32_t point = 0; point < batch->count; point++)
        doubtful[point] = point;
    return batch->count;
}

static const float *round_doubtful(const pc_batch *batch, int64_t count)
{
    const pc_assigner *assigner = batch->assigner;
    const pc_points *points = &assigner->points;
    pc_workspace *workspace = batch->workspace;
    const int64_t length = assigner->rounded_length;
    const bool kept = batch->first < assigner->kept_count;
    float *rounded = kept ? assigner->kept + batch->first * length : workspace->rounded;
    const int64_t run = count == batch->count ? pc_points_per_block(points) : 1;
    for (int64_t i = 0; i < count && !(kept && assigner->primed); i += run) {
        const int64_t point = workspace->doubtful[i];
        const int64_t taken = pc_min(run, count - i);
        pc_round_points(assigner, workspace,
                        pc_points_block(points, batch->first + point, taken, workspace->block),
                        taken, rounded + point * length);
    }
    return rounded;
}

static bool is_beyond(const pc_batch *batch, int32_t point, double limit)
{
    const pc_frame *frame = &batch->assigner->frame;
    const double lower = pc_greater(batch->workspace->own_lowers[point], 0);
    return (frame->norm.fold == PC_FOLD_SQUARES ? lower * lower : lower) >
           limit * frame->reduced_scale * (1 + 0x1p-20) + PC_UNDERFLOW;
}

static int64_t list_moves(const struct pass *pass, const pc_batch *batch, int64_t doubtful)
{
    const pc_workspace *workspace = batch->workspace;
    int64_t count = 0;
    for (int64_t i = 0; i < doubtful; i++) {
        const int32_t point = workspace->doubtful[i];
        const pc_move move = {(int32_t)batch->first + point, workspace->earlier_labels[point],
                              batch->labels[point]};
        workspace->moves[count] = move;
        count += pass->limits ? !is_beyond(batch, point, pass->limits[move.point])
                              : move.from != move.to;
    }
    return count;
}

static void assign_batch(void *context, int64_t first, int64_t end, int worker)
{
    const struct pass *pass = context;
    const pc_assigner *assigner = pass->assigner;
    pc_workspace *workspace = &assigner->workspaces[worker];
    pc_batch batch = {
        assigner,          workspace,        first, end - first, NULL, workspace->labels,
        workspace->uppers, workspace->lowers};
    if (assigner->plan.follows) {
        batch.labels = pass->labels + first;
        batch.uppers = assigner->uppers + first;
        batch.lowers = assigner->lowers + first * assigner->centers.groups;
    }
    const int64_t doubtful = list_doubtful(&batch);
    if (doubtful == 0)
        return;
    if (assigner->labelled)
        pc_copy(workspace->earlier_labels, batch.labels, batch.count, sizeof(int32_t));
    else
        memset(workspace->earlier_labels, -1, (size_t)batch.count * sizeof(int32_t));
    batch.rounded = round_doubtful(&batch, doubtful);
    pc_settle(&batch, doubtful);
    if (pass->take != NULL)
        pass->take(pass->context, workspace->moves, list_moves(pass, &batch, doubtful), worker,
                   workspace->block);
}

/* Shorts cannot tell apart centres that are close beside their distance from the origin. */
static void step_down_if_wasteful(pc_assigner *assigner)
{
    int64_t verified = 0;
    for (int worker = 0; worker < assigner->job->threads; worker++) {
        verified += assigner->workspaces[worker].verified;
        assigner->workspaces[worker].verified = 0;
    }
    const int64_t centers = pc_max(assigner->centers.count, 4);
    if (assigner->shorts && verified * PAIRS_PER_VERIFIED > assigner->points.rows.count * centers) {
        free_arrays(assigner);
        set_precision(assigner, false);
    }
}

static void run_pass(pc_assigner *assigner, const double *centers, int64_t count, struct pass pass)
{
    step_down_if_wasteful(assigner);
    pc_set_centers(assigner, centers, count);
    pc_parallel(assigner->job, "assigning points", assigner->points.rows.count,
                assigner->batch_size, assign_batch, &pass);
    assigner->primed = true;
    assigner->labelled = assigner->plan.follows;
}

void pc_assigner_offer(pc_assigner *assigner, const double *centers, int64_t count,
                       const double *limits, pc_take_moves take, void *context)
{
    run_pass(assigner, centers, count, (struct pass){assigner, NULL, limits, take, context});
}

void pc_assigner_follow(pc_assigner *assigner, const double *centers, int32_t *labels,
                        pc_take_moves take, void *context)
{
    run_pass(assigner, centers, assigner->plan.centers,
             (struct pass){assigner, labels, NULL, take, context});
}

void pc_assigner_forget(pc_assigner *assigner, int64_t point)
{
    const int64_t size = assigner->batch_size;
    const int64_t groups = assigner->centers.groups;
    assigner->uppers[point] = INFINITY;
    for (int64_t group = 0; group < groups; group++)
        assigner->lowers[(point / size * groups + group) * size + point % size] = 0;
}
