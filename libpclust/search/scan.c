#include "search/scan.h"

#include "search/searcher.h"

enum {
    LARGEST_BLOCK = 1024,
    /* Rounding a reference costs as much as this many canonical distances to it. */
    QUERIES_WORTH_A_FILTER = 6,
    /* Floats cost as much more than bytes as verifying one pair in this many. */
    PAIRS_PER_WASTED_DISTANCE = 16
};

pc_scan *pc_scan_build(pc_job *job, const pc_points *references, double queries)
{
    pc_scan *scan = pc_alloc_zero(job, 1, sizeof *scan);
    scan->references = *references;
    scan->frame = pc_frame_fit(job, references);
    if (pc_bytes_suit(&references->norm) && queries >= QUERIES_WORTH_A_FILTER)
        scan->byte_panels = pc_byte_panels(job, &scan->frame, references);
    return scan;
}

void pc_scan_free(pc_job *job, pc_scan *scan)
{
    pc_frame_free(job, &scan->frame);
    pc_free(job, scan->byte_panels);
    pc_free(job, scan);
}

void pc_scan_set_biases(pc_scan *scan, const double *biases)
{
    scan->biases = biases;
    scan->least_bias = INFINITY;
    for (int64_t i = 0; i < scan->references.rows.count; i++)
        scan->least_bias = pc_lesser(scan->least_bias, biases[i]);
}

/* A survivor of the filter. A query that wants its k nearest holds them back, since the k-th least
 * upper bound rules out most of them before any is verified. */
struct candidate {
    pc_interval bounds;
    int32_t reference;
};

struct seeker {
    pc_query *query;
    float limit; /* in the frame: no pair farther apart matters */
    float error; /* of the narrowed point */
    const float *narrowed;
    const int8_t *bytes;
    pc_rounding rounding;
    struct candidate *held; /* by ascending reference */
    int64_t held_count;
    int64_t verified; /* of those, in the last pass */
    int64_t next_cut; /* the count at which to apply the upper bounds again */
};

struct sweep {
    pc_searcher *searcher;
    const pc_scan *scan;
    pc_accept accept;
    struct seeker *seekers;
    int count;
    int64_t block; /* references that are taken together, so that they stay in cache */
    int64_t wasted;
    double *row;
    float *spare_narrowed;
    pc_entry *uppers;
};

static int64_t holding_room(const pc_query *query)
{
    return query->wanted > 0 ? 4 * query->wanted + 64 : 0;
}

static void follow_threshold(const struct sweep *sweep, struct seeker *seeker)
{
    const pc_query *query = seeker->query;
    double reach = query->threshold;
    if (sweep->scan->biases != NULL) {
        const double least = query->bias_factor * sweep->scan->least_bias;
        reach = (reach - least) + (fabs(reach) + fabs(least)) * 0x1p-50;
    }
    const float limit = pc_frame_limit(&sweep->scan->frame, reach);
    seeker->limit = limit < seeker->limit ? limit : seeker->limit;
}

static bool is_excluded(const pc_scan *scan, const pc_query *query, int64_t reference)
{
    return query->excluded ==
           (scan->labels ? scan->labels[reference] : pc_row_id(&scan->references.rows, reference));
}

static void verify(struct sweep *sweep, struct seeker *seeker, int64_t reference,
                   const double *point)
{
    const pc_scan *scan = sweep->scan;
    pc_query *query = seeker->query;
    const double distance = pc_distance(&scan->references, query->point, point);
    const double bias = scan->biases ? query->bias_factor * scan->biases[reference] : 0;
    if (distance + bias > query->threshold) {
        sweep->wasted++;
        return;
    }
    sweep->accept(query, &(pc_entry){distance, pc_row_id(&scan->references.rows, reference)}, 1);
    follow_threshold(sweep, seeker);
}

/* Verifies the held candidates that come before the reference `end`. */
static void verify_held(struct sweep *sweep, struct seeker *seeker, int64_t end)
{
    const pc_points *references = &sweep->scan->references;
    int64_t next = seeker->verified;
    for (; next < seeker->held_count && seeker->held[next].reference < end; next++) {
        const struct candidate *held = &seeker->held[next];
        if (next + 1 < seeker->held_count)
            pc_point_prefetch(references, held[1].reference);
        if (held->bounds.lower <= seeker->limit)
            verify(sweep, seeker, held->reference,
                   pc_point(references, held->reference, sweep->row));
    }
    seeker->verified = next;
}

static void cut_held(const struct sweep *sweep, struct seeker *seeker)
{
    const int64_t wanted = seeker->query->wanted;
    if (seeker->held_count > wanted) {
        for (int64_t i = 0; i < seeker->held_count; i++)
            sweep->uppers[i] = (pc_entry){seeker->held[i].bounds.upper, i};
        pc_select(sweep->uppers, seeker->held_count, wanted - 1);
        seeker->limit = (float)pc_lesser(seeker->limit, sweep->uppers[wanted - 1].key);
    }
    int64_t kept = 0;
    for (int64_t i = 0; i < seeker->held_count; i++) {
        seeker->held[kept] = seeker->held[i];
        kept += seeker->held[i].bounds.lower <= seeker->limit;
    }
    seeker->held_count = kept;
}

static void hold(struct sweep *sweep, struct seeker *seeker, struct candidate survivor)
{
    seeker->held[seeker->held_count++] = survivor;
    if (seeker->held_count < seeker->next_cut)
        return;
    cut_held(sweep, seeker);
    const int64_t room = holding_room(seeker->query);
    if (4 * seeker->held_count > 3 * room) {
        /* The bounds are too wide to tell these apart. */
        verify_held(sweep, seeker, INT64_MAX);
        seeker->held_count = seeker->verified = 0;
    }
    seeker->next_cut = pc_min(seeker->held_count + seeker->query->wanted + 8, room);
}

/* Deals with one query's row of a tile: its bounds, or float folds, from reference `first` on. */
static void sift(struct sweep *sweep, struct seeker *seeker, const float *values, int64_t first,
                 int64_t count, bool bytes)
{
    const pc_scan *scan = sweep->scan;
    const pc_frame *frame = &scan->frame;
    const float limit = bytes ? seeker->limit : pc_fold_limit(frame, seeker->limit, seeker->error);
    int32_t places[LARGEST_BLOCK];
    const int64_t survivors = frame->kernels->collect(values, count, limit, places);
    for (int64_t i = 0; i < survivors; i++) {
        const int64_t reference = first + places[i];
        const float value = values[places[i]];
        pc_interval bounds =
            bytes ? (pc_interval){value, 0} : pc_fold_interval(frame, value, seeker->error);
        if (bounds.lower > seeker->limit || is_excluded(scan, seeker->query, reference))
            continue;
        if (seeker->query->wanted == 0) {
            verify(sweep, seeker, reference, pc_point(&scan->references, reference, sweep->row));
            continue;
        }
        if (bytes)
            bounds.upper =
                pc_byte_upper(frame, value, &seeker->rounding, scan->byte_panels, reference);
        hold(sweep, seeker, (struct candidate){bounds, (int32_t)reference});
    }
}

/* Float panels are made for each batch and block. That costs little beside a batch's work, and
 * spares the index a second copy that most data never needs. */
static const float *narrow_block(const struct sweep *sweep, int64_t first, int64_t count)
{
    const pc_frame *frame = &sweep->scan->frame;
    float *panels = pc_searcher_buffer(sweep->searcher, PC_BUFFER_PANELS,
                                       sweep->block * frame->norm.dims, sizeof *panels);
    for (int64_t i = 0; i < pc_round_up(count, frame->kernels->panel_width); i++) {
        if (i < count)
            pc_narrow(frame, pc_point(&sweep->scan->references, first + i, sweep->row),
                      sweep->spare_narrowed);
        pc_float_panels_put(frame, panels, i, sweep->spare_narrowed);
    }
    return panels;
}

static void filter_block(struct sweep *sweep, int64_t first, int64_t count, bool bytes)
{
    const pc_frame *frame = &sweep->scan->frame;
    const pc_filter_kernels *kernels = frame->kernels;
    const int64_t panel_count = pc_divide_up(count, kernels->panel_width);
    const void *panels =
        bytes ? (const void *)((char *)sweep->scan->byte_panels + pc_byte_panels_size(frame, first))
              : narrow_block(sweep, first, count);
    const int64_t stride = sweep->block + PC_MOST_PANEL_WIDTH; /* rows in different cache sets */
    float *tile = pc_searcher_buffer(sweep->searcher, PC_BUFFER_TILE, kernels->tile_rows * stride,
                                     sizeof *tile);
    for (int top = 0; top < sweep->count; top += kernels->tile_rows) {
        const int8_t *rounded[PC_MOST_TILE_ROWS];
        const pc_rounding *roundings[PC_MOST_TILE_ROWS];
        const float *narrowed[PC_MOST_TILE_ROWS];
        for (int row = 0; row < kernels->tile_rows; row++) {
            const struct seeker *seeker = &sweep->seekers[pc_min(top + row, sweep->count - 1)];
            rounded[row] = seeker->bytes;
            roundings[row] = &seeker->rounding;
            narrowed[row] = seeker->narrowed;
        }
        if (bytes)
            kernels->byte_bounds(rounded, roundings, panels, panel_count, frame->words, tile,
                                 stride);
        else
            kernels->float_folds(&frame->norm, frame->box, narrowed, panels, panel_count, tile,
                                 stride);
        for (int row = 0; row < pc_min(kernels->tile_rows, sweep->count - top); row++)
            sift(sweep, &sweep->seekers[top + row], tile + row * stride, first, count, bytes);
    }
}

static void verify_block(struct sweep *sweep, int64_t first, int64_t count)
{
    for (int i = 0; i < sweep->count; i++) {
        struct seeker *seeker = &sweep->seekers[i];
        for (int64_t reference = first; reference < first + count; reference++)
            if (!is_excluded(sweep->scan, seeker->query, reference))
                verify(sweep, seeker, reference,
                       pc_point(&sweep->scan->references, reference, sweep->row));
    }
}

static void prepare_seekers(struct sweep *sweep, pc_query *queries)
{
    pc_searcher *searcher = sweep->searcher;
    const pc_frame *frame = &sweep->scan->frame;
    int64_t room = 0;
    for (int i = 0; i < sweep->count; i++)
        room += holding_room(&queries[i]);
    const int64_t length = pc_narrow_length(frame);
    const int64_t floats = (sweep->count + 1) * length;
    float *narrowed = pc_searcher_buffer(searcher, PC_BUFFER_NARROWED, floats, sizeof *narrowed);
    memset(narrowed, 0, (size_t)floats * sizeof *narrowed);
    int8_t *bytes = pc_searcher_buffer(searcher, PC_BUFFER_BYTES, sweep->count * frame->words, 4);
    struct candidate *held = pc_searcher_buffer(searcher, PC_BUFFER_CANDIDATES, room, sizeof *held);
    sweep->spare_narrowed = narrowed + sweep->count * length;

    int64_t most_room = 0;
    for (int i = 0; i < sweep->count; i++, narrowed += length, bytes += 4 * frame->words) {
        struct seeker *seeker = &sweep->seekers[i];
        *seeker = (struct seeker){.query = &queries[i],
                                  .limit = INFINITY,
                                  .error = pc_narrow(frame, queries[i].point, narrowed),
                                  .narrowed = narrowed,
                                  .bytes = bytes,
                                  .held = held,
                                  .next_cut = 2 * queries[i].wanted + 8};
        if (sweep->scan->byte_panels != NULL)
            seeker->rounding = pc_round(frame, queries[i].point, narrowed, bytes);
        follow_threshold(sweep, seeker);
        held += holding_room(&queries[i]);
        most_room = pc_max(most_room, holding_room(&queries[i]));
    }
    sweep->uppers = pc_searcher_buffer(searcher, PC_BUFFER_UPPERS, most_room, sizeof(pc_entry));
}

void pc_scan_search(pc_searcher *searcher, const pc_scan *scan, pc_query *queries, int count,
                    pc_accept accept)
{
    const int64_t dims = scan->frame.norm.dims;
    const int64_t references = scan->references.rows.count;
    struct seeker seekers[PC_BATCH];
    struct sweep sweep = {searcher, scan, accept, seekers, count, 0, 0, NULL, NULL, NULL};
    sweep.block = pc_min(pc_round_up((1 << 16) / dims + 1, PC_MOST_PANEL_WIDTH), LARGEST_BLOCK);
    sweep.row = pc_searcher_buffer(searcher, PC_BUFFER_ROW, dims, sizeof *sweep.row);
    prepare_seekers(&sweep, queries);

    bool bytes = scan->byte_panels != NULL;
    for (int64_t first = 0; first < references; first += sweep.block) {
        const int64_t length = pc_min(sweep.block, references - first);
        if (bytes || count >= QUERIES_WORTH_A_FILTER)
            filter_block(&sweep, first, length, bytes);
        else
            verify_block(&sweep, first, length);
        if (sweep.wasted * PAIRS_PER_WASTED_DISTANCE > (first + length + LARGEST_BLOCK) * count)
            bytes = false;
    }

    /* Block by block, so that queries which hold the same reference fetch it once. */
    for (int i = 0; i < count; i++)
        cut_held(&sweep, &seekers[i]);
    for (int64_t first = 0; first < references; first += sweep.block)
        for (int i = 0; i < count; i++)
            verify_held(&sweep, &seekers[i], first + sweep.block);
}
