/* In each round a batch of questions goes to its home ranks. There they are searched for, which
 * bounds how far their neighbours can be; they then visit the other ranks that matter, and their
 * answers return to the ranks that asked.
 *
 * Under the ring it is the questions that travel, not the references as in Moon et al.: each rank
 * then indexes its share once, and the index can be kept. */
#include "neighbors/rounds.h"

#include "neighbors/parcels.h"

enum { ROUND_BYTES = 16 << 20, FEWEST_IN_ROUND = 512 };

struct rounds {
    pc_job *job;
    const pc_inquiry *inquiry;
    const pc_references *references;
    pc_searcher **searchers;
    pc_type type;
    int64_t size; /* questions in a round */
};

static pc_answers *search_here(const struct rounds *rounds, const pc_questions *questions,
                               bool in_order)
{
    const pc_request request = rounds->inquiry->request;
    pc_answers *answers = pc_answers_create(rounds->job, request, questions->points.rows.count);
    pc_holding_search(rounds->job, &rounds->references->holding, rounds->searchers, questions,
                      (pc_holding_call){request, in_order, false, pc_answers_sink(answers)});
    return answers;
}

/* Collective. */
static void host_visitors(const struct rounds *rounds, const pc_questions *visitors,
                          pc_answers *own)
{
    pc_answers *answers = search_here(rounds, visitors, false);
    pc_send_answers(rounds->job, visitors, answers, pc_answers_sink(own));
    pc_answers_free(answers);
}

/* Each parcel goes round all ranks. The next arrives while this one is searched for. */
static void visit_by_ring(const struct rounds *rounds, const pc_mailing *mailing,
                          pc_answers *answers)
{
    pc_job *job = rounds->job;
    const int next = (job->rank + 1) % job->ranks;
    const int previous = (job->rank + job->ranks - 1) % job->ranks;
    int64_t bytes = 0;
    void *parcel = pc_parcel_pack(job, mailing, NULL, answers->count, &bytes);
    for (int step = 0; step < job->ranks; step++) {
        int64_t next_bytes = 0;
        void *next_parcel = step + 1 < job->ranks
                                ? pc_ring_start(job, parcel, bytes, next, previous, &next_bytes)
                                : NULL;
        const pc_questions visitors = pc_parcel_open(mailing, parcel, bytes);
        if (step > 0)
            host_visitors(rounds, &visitors, answers);
        pc_ring_finish(job);
        pc_free(job, parcel);
        parcel = next_parcel;
        bytes = next_bytes;
    }
}

static void visit_in_waves(const struct rounds *rounds, const pc_mailing *mailing, pc_visits visits,
                           pc_answers *answers)
{
    pc_job *job = rounds->job;
    const int64_t most = pc_reduce_one(job, PC_MAX, visits.count);
    for (int64_t done = 0; done < most; done += rounds->size) {
        const int64_t first = pc_min(done, visits.count);
        const pc_questions visitors =
            pc_send_questions(job, mailing, visits.points + first, visits.ranks + first,
                              pc_min(rounds->size, visits.count - first));
        host_visitors(rounds, &visitors, answers);
        pc_free(job, visitors.tickets);
    }
}

static pc_visits grid_visits(pc_job *job, int parts, int64_t count)
{
    pc_visits visits = {0, pc_alloc(job, count * (parts - 1), sizeof(int32_t)),
                        pc_alloc(job, count * (parts - 1), sizeof(int32_t))};
    for (int step = 1; step < parts; step++) {
        const int holder = pc_holder_of((job->rank + step) % parts, parts, job->rank, job->ranks);
        for (int32_t point = 0; point < count; point++) {
            visits.points[visits.count] = point;
            visits.ranks[visits.count++] = holder;
        }
    }
    return visits;
}

/* Collective. When most questions must visit most ranks, the tree has failed to prune, and the
 * ring does the same work with less traffic between distant ranks. */
static bool pruning_failed(const struct rounds *rounds, pc_visits visits, int64_t count)
{
    int64_t totals[] = {visits.count, count};
    pc_reduce(rounds->job, PC_SUM, totals, PC_LENGTH(totals));
    return totals[0] > rounds->size && 4 * totals[0] > 3 * totals[1] * (rounds->job->ranks - 1);
}

static void visit_others(const struct rounds *rounds, const pc_questions *questions,
                         pc_answers *answers)
{
    pc_job *job = rounds->job;
    const pc_references *references = rounds->references;
    double *thresholds = pc_alloc(job, answers->count, sizeof *thresholds);
    for (int64_t i = 0; i < answers->count; i++)
        thresholds[i] = pc_answers_reach(answers, i, pc_ticket_of(questions, i).threshold);
    const pc_mailing mailing = {questions, rounds->type, thresholds};

    pc_visits visits = {0, NULL, NULL};
    bool by_ring = references->method == PC_NEIGHBORS_RING;
    if (references->method == PC_NEIGHBORS_GRID) {
        visits = grid_visits(job, references->parts, answers->count);
    } else if (references->method == PC_NEIGHBORS_TREE) {
        visits = pc_partition_visits(job, &references->placement.partition, &questions->points,
                                     thresholds);
        by_ring = pruning_failed(rounds, visits, answers->count);
    }
    if (by_ring)
        visit_by_ring(rounds, &mailing, answers);
    else
        visit_in_waves(rounds, &mailing, visits, answers);
    pc_free(job, visits.points);
    pc_free(job, visits.ranks);
    pc_free(job, thresholds);
}

/* Collective. The tree sends a question to its region, and the others just even out the load. */
static pc_questions go_home(const struct rounds *rounds, const pc_questions *batch)
{
    pc_job *job = rounds->job;
    const int64_t count = batch->points.rows.count;
    int32_t *homes = NULL;
    if (rounds->references->method == PC_NEIGHBORS_TREE) {
        homes = pc_partition_homes(job, &rounds->references->placement.partition, &batch->points);
    } else {
        homes = pc_alloc(job, count, sizeof *homes);
        for (int64_t i = 0; i < count; i++)
            homes[i] = (int32_t)((job->rank + i * job->ranks / count) % job->ranks);
    }
    const pc_questions arrived =
        pc_send_questions(job, &(pc_mailing){batch, rounds->type, NULL}, NULL, homes, count);
    pc_free(job, homes);
    return arrived;
}

/* The questions that a rank works through. */
struct queue {
    pc_questions questions;
    const int32_t *order; /* a spatial one, or NULL */
    bool at_home;
};

static void run_round(const struct rounds *rounds, const struct queue *queue, int64_t first)
{
    pc_job *job = rounds->job;
    const int64_t count =
        pc_max(pc_min(rounds->size, queue->questions.points.rows.count - first), 0);
    int32_t *chosen = pc_alloc(job, count, sizeof *chosen);
    for (int64_t i = 0; i < count; i++)
        chosen[i] = queue->order ? queue->order[first + i] : (int32_t)(first + i);
    const pc_questions batch = pc_questions_choose(job, &queue->questions, chosen, count);
    const pc_questions home = queue->at_home ? batch : go_home(rounds, &batch);

    pc_answers *answers = search_here(rounds, &home, queue->at_home && queue->order != NULL);
    visit_others(rounds, &home, answers);
    pc_send_answers(job, &home, answers, rounds->inquiry->sink);

    pc_answers_free(answers);
    pc_free(job, queue->at_home ? NULL : home.tickets);
    pc_free(job, batch.points.rows.places);
    pc_free(job, chosen);
}

/* References that the tree has placed are at home already, and only their tickets need follow. */
static struct queue placed_queue(pc_job *job, const pc_inquiry *inquiry)
{
    const pc_placement *placement = &inquiry->references->placement;
    pc_ticket *tickets = pc_alloc(job, placement->route.sent, sizeof *tickets);
    for (int64_t i = 0; i < placement->route.sent; i++)
        tickets[i] = pc_ticket_of(inquiry->questions, i);
    const pc_questions questions = {
        .points = placement->held,
        .tickets = pc_route_send(job, &placement->route, tickets, sizeof *tickets),
        .ticket_stride = sizeof *tickets};
    pc_free(job, tickets);
    return (struct queue){questions, pc_holding_order(&inquiry->references->holding), true};
}

static struct queue form_queue(pc_job *job, const pc_inquiry *inquiry)
{
    const pc_questions *questions = inquiry->questions;
    if (inquiry->references->method == PC_NEIGHBORS_TREE)
        return inquiry->are_references ? placed_queue(job, inquiry)
                                       : (struct queue){*questions, NULL, false};
    struct queue queue = {*questions, NULL, pc_is_balanced(job, questions->points.rows.count)};
    if (queue.at_home && pc_search_order(inquiry->references->holding.index) != NULL)
        queue.order = pc_spatial_order(job, &questions->points);
    return queue;
}

/* A rank that holds every reference needs no other for its own questions. */
static void answer_alone(pc_job *job, const pc_inquiry *inquiry, pc_searcher **searchers)
{
    const pc_holding *holding = &inquiry->references->holding;
    const int32_t *order =
        job->ranks == 1 && inquiry->are_references ? pc_holding_order(holding) : NULL;
    pc_questions questions = *inquiry->questions;
    if (order != NULL)
        questions = pc_questions_choose(job, &questions, order, questions.points.rows.count);
    pc_progress_report(job, "searching", 0, questions.points.rows.count, NAN);
    pc_holding_search(job, holding, searchers, &questions,
                      (pc_holding_call){inquiry->request, order != NULL, true, inquiry->sink});
}

void pc_answer(pc_job *job, const pc_inquiry *inquiry)
{
    const pc_points *points = &inquiry->questions->points;
    const pc_references *references = inquiry->references;
    struct rounds rounds = {job,    inquiry, references, pc_searchers_create(job, &points->norm),
                            PC_F64, 0};
    if (references->parts == 1 && pc_is_balanced(job, points->rows.count)) {
        answer_alone(job, inquiry, rounds.searchers);
    } else {
        const int64_t bytes = 16 * inquiry->expected + 8 * points->norm.dims + 96;
        rounds.size = pc_max(ROUND_BYTES / bytes, FEWEST_IN_ROUND);
        rounds.type = (pc_type)pc_reduce_one(job, PC_MAX, pc_points_type(points));
        const struct queue queue = form_queue(job, inquiry);
        const int64_t most = pc_reduce_one(job, PC_MAX, queue.questions.points.rows.count);
        for (int64_t first = 0; first < most; first += rounds.size) {
            pc_progress_report(job, "searching across ranks", first, most, NAN);
            run_round(&rounds, &queue, first);
        }
    }
    pc_searchers_free(job, rounds.searchers);
}
