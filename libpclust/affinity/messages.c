#include "affinity/messages.h"

#include "parallel/exchange.h"

enum { LIMBS = PC_MESSAGE_LIMBS, ROWS_PER_TASK = 64, POINTS_PER_TASK = 4096, RESTLESS_FLIPS = 12 };
enum { TALLY_EXEMPLARS, TALLY_CHANGED, TALLY_RESTLESS, TALLY_LENGTH };

/* Exact, and free of the branch that compilers make of a comparison with zero. */
static inline double positive_part(double value)
{
    return (value + fabs(value)) / 2;
}

static inline double damped(const pc_messages *messages, double old, double target)
{
    return messages->damping * old + (1 - messages->damping) * target;
}

static inline void add_to_sum(const pc_fixed *format, int64_t *sums, int64_t point, double term)
{
    for (int limb = 0; limb < LIMBS; limb++)
        sums[LIMBS * point + limb] += pc_fixed_take(format, limb, &term);
}

static inline double value_of(const pc_fixed *format, const int64_t *sum)
{
    return (double)sum[0] * format->unit[0] + (double)sum[1] * format->unit[1];
}

/* A positive r(k, k) makes c(k) at least any other r(i, k), and so every a(i, k)'s target 0, by
 * however much. Leaving it out of the sums keeps them within a known range. */
static inline double own_term(const pc_message_row *row)
{
    return pc_lesser(row->own_responsibility, 0);
}

/* A row's responsibilities without their bonuses. */
static inline pc_line line_of(const pc_messages *messages, double gain, int64_t number)
{
    const pc_problem *problem = messages->problem;
    return (pc_line){-messages->rows[number].baseline,
                     gain * problem->weights[problem->own[number]]};
}

/* One pass over some rows. */
struct pass {
    pc_messages *messages;
    const int32_t *rows; /* NULL for all, which the iteration starts with */
    double last_gain;
};

static void update_listed_deficits(const struct pass *pass, int32_t number)
{
    const pc_messages *messages = pass->messages;
    const pc_message_row *row = &messages->rows[number];
    double *deficits = row->deficits;
    for (int32_t i = 0; messages->rescale != 1 && i < row->deficit_count; i++)
        deficits[i] *= messages->rescale;

    const int32_t *points = messages->lists->rows[number].points;
    const pc_line line = line_of(messages, pass->last_gain, number);
    const double step = (1 - messages->damping) / messages->decay;
    for (int64_t first = 0; first < row->positive_count; first += PC_MESSAGE_STRETCH) {
        const int64_t count = pc_min(PC_MESSAGE_STRETCH, row->positive_count - first);
        double scratch[PC_MESSAGE_STRETCH];
        messages->kernels->deepen(
            line, pc_list_costs(messages->lists, number, first, count, scratch), points + first,
            count, messages->surpluses, step, deficits + first);
    }
}

/* Each row's arrays are blocks of their own, so the hardware cannot guess where the next lie. */
static void prefetch_row(const pc_messages *messages, int64_t number)
{
    const pc_message_row *row = &messages->rows[number];
    const pc_neighbor_list *list = &messages->lists->rows[number];
    for (int64_t i = 0; i < pc_min(row->positive_count, 64); i += 8) {
        __builtin_prefetch(row->deficits + i);
        __builtin_prefetch(list->points + i);
        if (list->costs != NULL)
            __builtin_prefetch(list->costs + i);
    }
    for (int32_t i = 0; i < row->favorite_count; i += 2)
        __builtin_prefetch(row->favorites + i);
}

/* The second half of an iteration, once the column sums are known. */
static void update_availabilities(const struct pass *pass, int32_t number, int64_t *tally)
{
    const pc_messages *messages = pass->messages;
    pc_message_row *row = &messages->rows[number];
    update_listed_deficits(pass, number);
    const pc_line line = line_of(messages, pass->last_gain, number);
    for (int32_t i = 0; i < row->favorite_count; i++) {
        pc_favorite *favorite = &row->favorites[i];
        const double excess =
            (line.offset - line.slope * favorite->cost) - messages->surpluses[favorite->point];
        favorite->deficit = damped(messages, favorite->deficit,
                                   positive_part(excess + favorite->bonus) - positive_part(excess));
    }

    int64_t support[LIMBS];
    memcpy(support, messages->sums + LIMBS * messages->problem->own[number], sizeof support);
    add_to_sum(&messages->format, support, 0, -own_term(row));
    row->own_availability =
        damped(messages, row->own_availability, value_of(&messages->format, support));

    const double evidence = row->own_availability + row->own_responsibility;
    const bool changed = (evidence > 0) != (row->evidence > 0);
    row->evidence = evidence;
    row->flips += changed;
    tally[TALLY_EXEMPLARS] += evidence > 0;
    tally[TALLY_CHANGED] += changed;
    tally[TALLY_RESTLESS] += changed && row->flips >= RESTLESS_FLIPS;
}

static pc_favorite *favorite_for(pc_job *job, pc_message_row *row, pc_offer offer)
{
    const int32_t count = row->favorite_count;
    for (int32_t i = 0; i < count; i++)
        if (row->favorites[i].point == offer.point)
            return &row->favorites[i];
    if (count % 6 == 0)
        row->favorites = pc_resize(job, row->favorites, count + 6, sizeof *row->favorites);
    row->favorites[row->favorite_count++] = (pc_favorite){.point = offer.point, .cost = offer.cost};
    return &row->favorites[count];
}

/* The first half of an iteration, once the row's maxima are known. */
static void update_responsibilities(const pc_messages *messages, int32_t number)
{
    pc_message_row *row = &messages->rows[number];
    const int32_t point = messages->problem->own[number];
    const bool prefers_itself = row->best.point == point;
    const double rival = prefers_itself ? row->second.value : row->best.value;
    row->own_responsibility =
        damped(messages, row->own_responsibility, messages->preferences[point] - rival);
    row->baseline = damped(messages, row->baseline, row->best.value);
    for (int32_t i = 0; i < row->favorite_count; i++)
        row->favorites[i].bonus *= messages->damping;
    if (!prefers_itself && row->best.value > row->second.value)
        favorite_for(messages->job, row, row->best)->bonus +=
            (1 - messages->damping) * (row->best.value - row->second.value);
    row->has_responded = true;
}

/* Returns how many listed points had a positive responsibility to send. */
static int64_t send_listed(const pc_messages *messages, int32_t number, pc_line line, int64_t *sums)
{
    const pc_neighbor_list *list = &messages->lists->rows[number];
    /* Work is wasted past the last positive one, which moves slowly. */
    const int64_t expected = messages->rows[number].positive_count + 2;
    for (int64_t first = 0, count = 0; first < list->count; first += count) {
        count = first < expected ? pc_round_up(expected - first, 8) : 32;
        count = pc_min(pc_min(count, PC_MESSAGE_STRETCH), list->count - first);
        double scratch[PC_MESSAGE_STRETCH];
        const int64_t positive = messages->kernels->send(
            &messages->format, line, pc_list_costs(messages->lists, number, first, count, scratch),
            list->points + first, count, sums);
        if (positive < count)
            return first + positive;
    }
    return list->count;
}

static void make_room_for_deficits(const pc_messages *messages, int32_t number)
{
    pc_message_row *row = &messages->rows[number];
    if (row->positive_count <= row->deficit_count)
        return;
    const int64_t count = pc_min(row->positive_count + row->positive_count / 6 + 16,
                                 messages->lists->rows[number].count);
    row->deficits = pc_resize(messages->job, row->deficits, count, sizeof *row->deficits);
    memset(row->deficits + row->deficit_count, 0,
           (size_t)(count - row->deficit_count) * sizeof *row->deficits);
    row->deficit_count = (int32_t)count;
}

/* Adds the row's responsibilities to the column sums, unless its list is too short for that. */
static void send_responsibilities(pc_messages *messages, int32_t number, int64_t *sums)
{
    pc_message_row *row = &messages->rows[number];
    const pc_line line = line_of(messages, messages->gain, number);
    if (line.offset - line.slope * messages->lists->rows[number].reach > 0) {
        messages->needs[number] = line.offset / line.slope;
        return;
    }
    row->positive_count = (int32_t)send_listed(messages, number, line, sums);
    make_room_for_deficits(messages, number);
    for (int32_t i = 0; i < row->favorite_count; i++) {
        const pc_favorite *favorite = &row->favorites[i];
        const double plain = line.offset - line.slope * favorite->cost;
        if (plain + favorite->bonus > 0)
            add_to_sum(&messages->format, sums, favorite->point,
                       plain > 0 ? favorite->bonus : plain + favorite->bonus);
    }
    add_to_sum(&messages->format, sums, messages->problem->own[number], own_term(row));
}

/* Takes rows as far through the iteration as their lists allow, while they are in the cache. */
static void advance_rows(void *context, int64_t first, int64_t end, int worker)
{
    const struct pass *pass = context;
    pc_messages *messages = pass->messages;
    int64_t *sums = messages->worker_sums + worker * messages->sum_length;
    int32_t undecided[ROWS_PER_TASK] = {0};
    int undecided_count = 0;
    for (int64_t i = first; i < end; i++) {
        const int32_t number = pass->rows ? pass->rows[i] : (int32_t)i;
        if (pass->rows == NULL && pass->last_gain > 0) {
            prefetch_row(messages, pc_min(i + 2, end - 1));
            update_availabilities(pass, number, sums + LIMBS * messages->problem->size);
        }
        if (pass->rows == NULL)
            messages->rows[number].has_responded = false;
        if (!messages->rows[number].has_responded)
            undecided[undecided_count++] = number;
        messages->needs[number] = NAN;
    }
    pc_find_maxima(messages, worker, undecided, undecided_count);
    for (int64_t i = first; i < end; i++) {
        const int32_t number = pass->rows ? pass->rows[i] : (int32_t)i;
        if (!isnan(messages->needs[number]))
            continue;
        if (!messages->rows[number].has_responded)
            update_responsibilities(messages, number);
        send_responsibilities(messages, number, sums);
    }
}

/* Rows with short lists wait until all are known, so that their searches run in full batches. */
static void advance_all_rows(pc_messages *messages, double last_gain)
{
    struct pass pass = {messages, NULL, last_gain};
    int64_t count = messages->problem->own_count;
    while (count > 0) {
        pc_parallel(messages->job, NULL, count, ROWS_PER_TASK, advance_rows, &pass);
        int64_t needy_count = 0;
        for (int64_t i = 0; i < count; i++) {
            const int32_t number = pass.rows ? pass.rows[i] : (int32_t)i;
            messages->needy[needy_count] = number;
            needy_count += !isnan(messages->needs[number]);
        }
        pass.rows = messages->needy;
        count = needy_count;
        pc_lists_lengthen(messages->lists, messages->needy, count, messages->needs);
    }
}

static void collect_sums(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const pc_messages *messages = context;
    int64_t *restrict sums = messages->sums;
    memset(sums + first, 0, (size_t)(end - first) * sizeof *sums);
    for (int thread = 0; thread < messages->job->threads; thread++) {
        int64_t *restrict part = messages->worker_sums + thread * messages->sum_length;
        for (int64_t i = first; i < end; i++) {
            sums[i] += part[i];
            part[i] = 0;
        }
    }
}

static pc_tally pass_messages(pc_messages *messages)
{
    const double last_gain = messages->gain;
    messages->gain = damped(messages, last_gain, 1);
    advance_all_rows(messages, last_gain);
    pc_parallel(messages->job, NULL, messages->sum_length, LIMBS * POINTS_PER_TASK, collect_sums,
                messages);
    pc_reduce(messages->job, PC_SUM, messages->sums, messages->sum_length);
    const int64_t *tally = messages->sums + LIMBS * messages->problem->size;
    return (pc_tally){tally[TALLY_EXEMPLARS], tally[TALLY_CHANGED], tally[TALLY_RESTLESS]};
}

static void update_columns(pc_messages *messages)
{
    const pc_problem *problem = messages->problem;
    const pc_messages copy = *messages; /* which the stores below cannot alias */
    double highest = -INFINITY;
    for (int64_t point = 0; point < problem->size; point++) {
        const double sum = value_of(&copy.format, copy.sums + LIMBS * point);
        const double availability = damped(&copy, copy.availabilities[point], -positive_part(-sum));
        copy.availabilities[point] = availability;
        copy.biases[point] = -availability;
        copy.surpluses[point] = positive_part(sum);
        highest = pc_greater(highest, availability);
    }
    messages->highest_availability = highest;
    if (problem->narrow)
        pc_search_set_biases(messages->job, problem->index, messages->biases);
}

pc_tally pc_messages_iterate(pc_messages *messages)
{
    update_columns(messages);
    messages->decay *= messages->damping;
    messages->rescale = messages->decay < 0x1p-60 ? 0x1p-60 : 1;
    messages->decay /= messages->rescale;
    return pass_messages(messages);
}

/* As a(i, i) >= 0, m(i) is at least the preference, so neither a positive r(i, k) nor a negative
 * r(i, i) exceeds the row's best similarity less its preference. */
static pc_fixed sum_format(const pc_neighbor_lists *lists, const double *preferences)
{
    const pc_problem *problem = lists->problem;
    double largest = 0;
    for (int64_t point = 0; point < problem->size; point++)
        if (problem->weights[point] > 0)
            largest = pc_greater(largest, lists->best_similarities[point] - preferences[point] +
                                              0x1p-40 * fabs(preferences[point]));
    return pc_fixed_format(largest, problem->size, LIMBS);
}

pc_messages *pc_messages_start(pc_job *job, pc_neighbor_lists *lists, const double *preferences,
                               double damping)
{
    const pc_problem *problem = lists->problem;
    const int64_t sum_length = pc_round_up(LIMBS * problem->size + TALLY_LENGTH, 8);
    pc_messages *messages = pc_alloc(job, 1, sizeof *messages);
    *messages = (pc_messages){.job = job,
                              .problem = problem,
                              .kernels = pc_job_kernels(job)->message,
                              .lists = lists,
                              .preferences = preferences,
                              .damping = damping,
                              .decay = 1,
                              .format = sum_format(lists, preferences),
                              .sum_length = sum_length};
    messages->rows = pc_alloc(job, problem->own_count, sizeof *messages->rows);
    for (int64_t number = 0; number < problem->own_count; number++)
        messages->rows[number] = (pc_message_row){.best.point = -1, .second.point = -1};
    messages->availabilities = pc_alloc_zero(job, problem->size, sizeof(double));
    messages->surpluses = pc_alloc(job, problem->size, sizeof(double));
    messages->biases = pc_alloc(job, problem->size, sizeof(double));
    messages->worker_sums = pc_alloc_zero(job, job->threads * sum_length, sizeof(int64_t));
    messages->sums = pc_alloc_zero(job, sum_length, sizeof(int64_t));
    messages->needs = pc_alloc(job, problem->own_count, sizeof(double));
    messages->needy = pc_alloc(job, problem->own_count, sizeof(int32_t));
    update_columns(messages);
    pass_messages(messages);
    return messages;
}

void pc_messages_free(pc_messages *messages)
{
    pc_job *job = messages->job;
    for (int64_t number = 0; number < messages->problem->own_count; number++) {
        pc_free(job, messages->rows[number].deficits);
        pc_free(job, messages->rows[number].favorites);
    }
    const void *blocks[] = {messages->rows,   messages->availabilities, messages->surpluses,
                            messages->biases, messages->worker_sums,    messages->sums,
                            messages->needs,  messages->needy,          messages};
    for (int64_t i = 0; i < PC_LENGTH(blocks); i++)
        pc_free(job, blocks[i]);
}

void pc_messages_raise_damping(pc_messages *messages, double damping)
{
    messages->damping = damping;
    for (int64_t number = 0; number < messages->problem->own_count; number++)
        messages->rows[number].flips = 0;
}

double *pc_messages_evidence(const pc_messages *messages)
{
    const pc_problem *problem = messages->problem;
    double *evidence = pc_alloc_zero(messages->job, problem->size, sizeof *evidence);
    for (int64_t number = 0; number < problem->own_count; number++)
        evidence[problem->own[number]] = messages->rows[number].evidence;
    pc_share(messages->job, evidence, problem->size);
    return evidence;
}
