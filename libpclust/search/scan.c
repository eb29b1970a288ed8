#include "search/scan.h"

#include "search/candidates.h"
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
        scan->bytes = pc_byte_panels_build(job, &scan->frame, references);
    return scan;
}

void pc_scan_free(pc_job *job, pc_scan *scan)
{
    pc_frame_free(job, &scan->frame);
    pc_free(job, scan->bytes.panels);
    pc_free(job, scan);
}

void pc_scan_set_biases(pc_scan *scan, const double *biases)
{
    scan->biases = biases;
    scan->least_bias = INFINITY;
    for (int64_t i = 0; i < scan->references.rows.count; i++)
        scan->least_bias = pc_lesser(scan->least_bias, biases[i]);
}

struct seeker {
    pc_query *query;
    float limit; /* in the frame: no pair farther apart matters */
    float error; /* of the narrowed point */
    const float *narrowed;
    const int8_t *bytes;
    pc_rounding rounding;
    float sure;         /* the limit when the verification began */
    pc_candidate *held; /* by ascending reference */
    int64_t held_count;
    int64_t room;
    int64_t next_cut; /* the count at which to apply the upper bounds again */
    int64_t passed;   /* candidates that the pass in hand has dealt with */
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
};

static int64_t holding_room(const pc_scan *scan, const pc_query *query)
{
    return query->wanted > 0 ? pc_min(12 * query->wanted + 128, scan->references.rows.count + 1)
                             : 0;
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

static inline bool is_excluded(const pc_scan *scan, const pc_query *query, int64_t reference)
{
    return query->excluded != PC_EXCLUDE_NOTHING &&
           query->excluded == (scan->labels ? scan->labels[reference]
                                            : pc_row_id(&scan->references.rows, reference));
}

static void verify(struct sweep *sweep, struct seeker *seeker, int64_t reference)
{
    const pc_scan *scan = sweep->scan;
    pc_query *query = seeker->query;
    const double distance = pc_distance_to(&scan->references, query->point, reference, sweep->row);
    const double bias = scan->biases ? query->bias_factor * scan->biases[reference] : 0;
    const double threshold = query->threshold;
    if (distance + bias > threshold) {
        sweep->wasted++;
        return;
    }
    sweep->accept(query, &(pc_entry){distance, pc_row_id(&scan->references.rows, reference)}, 1);
    if (query->threshold < threshold)
        follow_threshold(sweep, seeker);
}

/* Verifies the candidates before the reference `end` that are sure to be within the limit, or else
 * the others that still may be. */
static void verify_some(struct sweep *sweep, struct seeker *seeker, int64_t end, bool sure)
{
    enum { STEP = 32 };
    const pc_candidate *held = seeker->held;
    int64_t next = seeker->passed;
    while (next < seeker->held_count && held[next].reference < end) {
        int32_t chosen[STEP] = {0};
        int count = 0;
        for (; next < seeker->held_count && held[next].reference < end && count < STEP; next++) {
            chosen[count] = held[next].reference;
            count += (int)((held[next].bounds.upper <= seeker->sure) == sure) &
                     (int)(held[next].bounds.lower <= seeker->limit);
        }
        for (int i = 0; i < count; i++) {
            if (i + 1 < count)
                pc_point_prefetch(&sweep->scan->references, chosen[i + 1]);
            verify(sweep, seeker, chosen[i]);
        }
    }
    seeker->passed = next;
}

/* The sure candidates go first, since their exact distances rule out most of the others. Each pass
 * goes block by block, so that queries which hold the same reference fetch it once. */
static void verify_held(struct sweep *sweep, struct seeker *seekers, int count)
{
    const int64_t references = sweep->scan->references.rows.count;
    int64_t held = 0;
    for (struct seeker *seeker = seekers; seeker < seekers + count; seeker++) {
        seeker->held_count = pc_cut_candidates(seeker->held, seeker->held_count,
                                               seeker->query->wanted, &seeker->limit);
        seeker->sure = seeker->limit;
        held += seeker->held_count;
    }
    const int64_t step = held > references / 2 ? sweep->block : references;
    for (int sure = 1; sure >= 0; sure--) {
        for (int i = 0; i < count; i++)
            seekers[i].passed = 0;
        for (int64_t first = 0; first < references; first += step)
            for (int i = 0; i < count; i++)
                verify_some(sweep, &seekers[i], first + step, sure);
    }
    for (int i = 0; i < count; i++)
        seekers[i].held_count = 0;
}

static void cut_held(struct sweep *sweep, struct seeker *seeker)
{
    const int64_t wanted = seeker->query->wanted;
    seeker->held_count =
        pc_cut_candidates(seeker->held, seeker->held_count, wanted, &seeker->limit);
    if (8 * seeker->held_count > 7 * seeker->room) /* the bounds are too wide to tell them apart */
        verify_held(sweep, seeker, 1);
    seeker->next_cut =
        pc_min(seeker->held_count + pc_max(wanted, seeker->held_count / 2) + 16, seeker->room);
}

/* Deals with a pair that a filter has not ruled out. */
static inline void follow_up(struct sweep *sweep, struct seeker *seeker, int64_t reference,
                             pc_interval bounds)
{
    if (bounds.lower > seeker->limit || is_excluded(sweep->scan, seeker->query, reference))
        return;
    if (seeker->room == 0) {
        verify(sweep, seeker, reference);
        return;
    }
    seeker->held[seeker->held_count++] = (pc_candidate){bounds, (int32_t)reference};
    if (seeker->held_count >= seeker->next_cut)
        cut_held(sweep, seeker);
}

static void filter_by_bytes(struct sweep *sweep, int64_t first, int64_t count)
{
    const pc_scan *scan = sweep->scan;
    const int rows = scan->frame.kernels->tile_rows;
    const int64_t width = scan->frame.kernels->panel_width;
    const int64_t panel_count = pc_divide_up(count, width);
    pc_sighting *sightings = pc_searcher_buffer(sweep->searcher, PC_BUFFER_SIGHTINGS,
                                                rows * panel_count, sizeof *sightings);
    for (int top = 0; top < sweep->count; top += rows) {
        pc_byte_query queries[PC_MOST_TILE_ROWS];
        for (int row = 0; row < rows; row++) {
            const struct seeker *seeker = &sweep->seekers[pc_min(top + row, sweep->count - 1)];
            queries[row] = (pc_byte_query){
                seeker->bytes, seeker->rounding.step,
                top + row < sweep->count ? seeker->limit - seeker->rounding.base : -INFINITY};
        }
        const pc_byte_kernels *kernels = scan->bytes.kernels;
        const pc_sight sight = top + 1 == sweep->count ? kernels->sight_one : kernels->sight;
        const int64_t seen = sight(queries, pc_byte_panel(&scan->bytes, first), panel_count,
                                   scan->bytes.words, sightings);
        for (const pc_sighting *sighting = sightings; sighting < sightings + seen; sighting++) {
            struct seeker *seeker = &sweep->seekers[top + sighting->query];
            const int64_t start = first + sighting->panel * width;
            const float *spreads = pc_byte_terms(&scan->frame, &scan->bytes, start, PC_TERM_SPREAD);
            for (uint32_t lanes = sighting->lanes; lanes != 0; lanes &= lanes - 1) {
                const int lane = __builtin_ctz(lanes);
                const float lower = sighting->values[lane] + seeker->rounding.base;
                follow_up(sweep, seeker, start + lane,
                          (pc_interval){lower, lower + (seeker->rounding.spread + spreads[lane])});
            }
        }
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

static void filter_by_floats(struct sweep *sweep, int64_t first, int64_t count)
{
    const pc_frame *frame = &sweep->scan->frame;
    const pc_filter_kernels *kernels = frame->kernels;
    const float *panels = narrow_block(sweep, first, count);
    const int64_t stride = sweep->block + PC_MOST_PANEL_WIDTH; /* rows in different cache sets */
    float *tile = pc_searcher_buffer(sweep->searcher, PC_BUFFER_TILE, kernels->tile_rows * stride,
                                     sizeof *tile);
    for (int top = 0; top < sweep->count; top += kernels->tile_rows) {
        const float *queries[PC_MOST_TILE_ROWS];
        for (int row = 0; row < kernels->tile_rows; row++)
            queries[row] = sweep->seekers[pc_min(top + row, sweep->count - 1)].narrowed;
        kernels->float_folds(&frame->norm, frame->box, queries, panels,
                             pc_divide_up(count, kernels->panel_width), tile, stride);
        for (int row = 0; row < pc_min(kernels->tile_rows, sweep->count - top); row++) {
            struct seeker *seeker = &sweep->seekers[top + row];
            const float *folds = tile + row * stride;
            int32_t places[LARGEST_BLOCK];
            const int64_t survivors = kernels->collect(
                folds, count, pc_fold_limit(frame, seeker->limit, seeker->error), places);
            for (int64_t i = 0; i < survivors; i++)
                follow_up(sweep, seeker, first + places[i],
                          pc_fold_interval(frame, folds[places[i]], seeker->error));
        }
    }
}

static void verify_block(struct sweep *sweep, int64_t first, int64_t count)
{
    for (struct seeker *seeker = sweep->seekers; seeker < sweep->seekers + sweep->count; seeker++)
        for (int64_t reference = first; reference < first + count; reference++)
            if (!is_excluded(sweep->scan, seeker->query, reference))
                verify(sweep, seeker, reference);
}

static void prepare_seekers(struct sweep *sweep, pc_query *queries)
{
    pc_searcher *searcher = sweep->searcher;
    const pc_scan *scan = sweep->scan;
    int64_t room = 0;
    for (int i = 0; i < sweep->count; i++)
        room += holding_room(scan, &queries[i]);
    const int64_t length = pc_narrow_length(&scan->frame);
    const int64_t floats = (sweep->count + 1) * length;
    float *narrowed = pc_searcher_buffer(searcher, PC_BUFFER_NARROWED, floats, sizeof *narrowed);
    memset(narrowed, 0, (size_t)floats * sizeof *narrowed);
    int8_t *bytes =
        pc_searcher_buffer(searcher, PC_BUFFER_BYTES, sweep->count * scan->bytes.words, 4);
    pc_candidate *held = pc_searcher_buffer(searcher, PC_BUFFER_CANDIDATES, room, sizeof *held);
    sweep->spare_narrowed = narrowed + sweep->count * length;

    for (int i = 0; i < sweep->count; i++, narrowed += length, bytes += 4 * scan->bytes.words) {
        struct seeker *seeker = &sweep->seekers[i];
        *seeker = (struct seeker){.query = &queries[i],
                                  .limit = INFINITY,
                                  .error = pc_narrow(&scan->frame, queries[i].point, narrowed),
                                  .narrowed = narrowed,
                                  .bytes = bytes,
                                  .held = held,
                                  .room = holding_room(scan, &queries[i]),
                                  .next_cut = 2 * queries[i].wanted + 16};
        if (scan->bytes.panels != NULL)
            seeker->rounding =
                pc_round_query(&scan->frame, &scan->bytes, queries[i].point, narrowed, bytes);
        follow_threshold(sweep, seeker);
        held += seeker->room;
    }
}

void pc_scan_search(pc_searcher *searcher, const pc_scan *scan, pc_query *queries, int count,
                    pc_accept accept)
{
    const int64_t dims = scan->frame.norm.dims;
    const int64_t references = scan->references.rows.count;
    struct seeker seekers[PC_BATCH];
    struct sweep sweep = {searcher, scan, accept, seekers, count, 0, 0, NULL, NULL};
    sweep.block = pc_min(pc_round_up((1 << 16) / dims + 1, PC_MOST_PANEL_WIDTH), LARGEST_BLOCK);
    sweep.row = pc_searcher_buffer(searcher, PC_BUFFER_ROW, dims, sizeof *sweep.row);
    prepare_seekers(&sweep, queries);

    bool bytes = scan->bytes.panels != NULL;
    for (int64_t first = 0, length = 0; first < references; first += length) {
        /* Blocks start small, since nothing is ruled out until the first have set a limit. */
        length = pc_min(pc_min(sweep.block, first + 2 * PC_MOST_PANEL_WIDTH), references - first);
        if (bytes)
            filter_by_bytes(&sweep, first, length);
        else if (count >= QUERIES_WORTH_A_FILTER)
            filter_by_floats(&sweep, first, length);
        else
            verify_block(&sweep, first, length);
        if (sweep.wasted * PAIRS_PER_WASTED_DISTANCE > (first + length + LARGEST_BLOCK) * count)
            bytes = false;
    }
    verify_held(&sweep, seekers, count);
}
