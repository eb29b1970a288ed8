#include "search/bytes.h"

#include "base/sort.h"

enum { FEWEST_DIMS = 12, MOST_DIMS = 1 << 15, BALANCE_SAMPLE = 15 };

bool pc_bytes_suit(const pc_norm *norm)
{
    return norm->fold == PC_FOLD_SQUARES && norm->box == NULL && norm->dims >= FEWEST_DIMS &&
           norm->dims <= MOST_DIMS;
}

struct rounded {
    float step;
    float square;
    float error;  /* at least |x - step * bytes| */
    float length; /* at least |x| + error */
};

static struct rounded round_point(const pc_frame *frame, const pc_byte_kernels *kernels,
                                  const double *point, float *narrowed, int8_t *bytes)
{
    const int64_t dims = frame->norm.dims;
    struct rounded x = {.square = frame->kernels->narrow(point, frame->origin, frame->scale,
                                                         PC_CLAMP, dims, narrowed)};
    x.step = kernels->round(narrowed, dims, bytes, &x.error);
    const float length = sqrtf(x.square) * (1 + 0x1p-21F);
    x.error = sqrtf(x.error) * (1 + frame->slack) + 0x1p-21F * length + PC_UNDERFLOW;
    x.length = length + x.error;
    return x;
}

/* With x' and y' for the rounded points, whose dot product is exact in integers,
 *     |x.y - x'.y'| = |(x - x').y + x'.(y - y')| <= error(x) length(y) + length(x) error(y).
 * For any b > 0, 2 error(x) length(y) <= error(x)^2 / b + b length(y)^2. So the distance lies
 * within slack(x) + slack(y) of |x|^2 + |y|^2 - 2 x'.y', for slack = error^2 / b + b length^2,
 * which is tightest when b is about error / length. The kernel's and the caller's own few roundings
 * are at most 2^-20 (|x|^2 + |y|^2), which a further share of the square covers. */
static pc_rounding terms_of(struct rounded x, float balance)
{
    const float slack =
        (x.error * x.error / balance + balance * x.length * x.length) * (1 + 0x1p-20F) +
        0x1p-18F * x.square;
    return (pc_rounding){x.step, x.square - slack, x.length < PC_UNCLAMPED ? 2 * slack : INFINITY};
}

pc_rounding pc_round_query(const pc_frame *frame, const pc_byte_panels *panels, const double *point,
                           float *narrowed, int8_t *bytes)
{
    const struct rounded x = round_point(frame, panels->kernels, point, narrowed, bytes);
    panels->kernels->finish_query(bytes, panels->words);
    return terms_of(x, panels->balance);
}

struct packing {
    const pc_frame *frame;
    const pc_points *points;
    pc_byte_panels panels;
    int64_t stride; /* of each worker's scratch */
    double *rows;
    float *narrowed;
    uint32_t *words;
};

static struct rounded round_reference(const struct packing *packing, int worker, int64_t reference)
{
    const int64_t scratch = worker * packing->stride;
    return round_point(packing->frame, packing->panels.kernels,
                       pc_point(packing->points, reference, packing->rows + scratch),
                       packing->narrowed + scratch, (int8_t *)(packing->words + scratch));
}

static float typical_balance(const struct packing *packing)
{
    const int64_t count = pc_min(packing->points->rows.count, BALANCE_SAMPLE);
    pc_entry ratios[BALANCE_SAMPLE] = {{0}};
    for (int64_t i = 0; i < count; i++) {
        const struct rounded x =
            round_reference(packing, 0, i * packing->points->rows.count / count);
        ratios[i] = (pc_entry){x.error / x.length, i};
    }
    pc_sort(ratios, count);
    return (float)pc_lesser(pc_greater(ratios[count / 2].key, 1e-3), 0.1);
}

/* Lanes past the last reference get a base of NaN, which is within no limit. */
static void pack_panels(void *context, int64_t first, int64_t end, int worker)
{
    const struct packing *packing = context;
    const pc_byte_panels panels = packing->panels;
    const int64_t width = packing->frame->kernels->panel_width;
    const uint32_t *words = packing->words + worker * packing->stride;
    for (; first < end; first += width) {
        float *panel = panels.panels + first * panels.rows;
        float *terms = panel + (panels.rows - PC_TERM_COUNT) * width;
        for (int64_t lane = 0; lane < width; lane++) {
            pc_rounding rounding = {0, NAN, 0};
            if (first + lane < end)
                rounding = terms_of(round_reference(packing, worker, first + lane), panels.balance);
            for (int64_t word = 0; word < panels.words; word++)
                memcpy(panel + word * width + lane, words + word, sizeof *words);
            terms[PC_TERM_STEP * width + lane] = rounding.step;
            terms[PC_TERM_BASE * width + lane] = rounding.base;
            terms[PC_TERM_SPREAD * width + lane] = rounding.spread;
        }
        panels.kernels->finish_panel(panel, panels.words);
    }
}

pc_byte_panels pc_byte_panels_build(pc_job *job, const pc_frame *frame, const pc_points *references)
{
    const int64_t count = references->rows.count;
    pc_byte_panels panels = {.kernels = references->kernels->byte,
                             .words = pc_divide_up(frame->norm.dims, 4)};
    panels.rows =
        panels.words + pc_divide_up(panels.words, panels.kernels->stretch) + PC_TERM_COUNT;
    panels.panels =
        pc_alloc(job, pc_round_up(count, frame->kernels->panel_width) * panels.rows, sizeof(float));

    struct packing packing = {frame, references, panels, pc_narrow_length(frame), NULL, NULL, NULL};
    packing.rows = pc_alloc(job, job->threads * packing.stride, sizeof(double));
    packing.narrowed = pc_alloc_zero(job, job->threads * packing.stride, sizeof(float));
    packing.words = pc_alloc(job, job->threads * packing.stride, sizeof(uint32_t));
    packing.panels.balance = typical_balance(&packing);
    pc_parallel(job, NULL, count, 8 * PC_MOST_PANEL_WIDTH, pack_panels, &packing);
    pc_free(job, packing.rows);
    pc_free(job, packing.narrowed);
    pc_free(job, packing.words);
    return packing.panels;
}
