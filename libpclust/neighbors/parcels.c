#include "neighbors/parcels.h"

#include "parallel/exchange.h"

enum { ROWS_PER_TASK = 1024, ROWS_AHEAD = 8 };

/* A question is its ticket, followed by its coordinates. */
static int64_t record_size(const pc_mailing *mailing)
{
    const int64_t coordinates = mailing->questions->points.norm.dims * pc_type_size(mailing->type);
    return (int64_t)sizeof(pc_ticket) + pc_round_up(coordinates, 8);
}

struct packing {
    const pc_mailing *mailing;
    int rank;
    const int32_t *chosen;
    char *parcel;
};

static void pack_questions(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct packing *packing = context;
    const pc_mailing *mailing = packing->mailing;
    const int64_t size = record_size(mailing);
    for (int64_t i = first; i < end; i++) {
        const int32_t number = packing->chosen ? packing->chosen[i] : (int32_t)i;
        char *record = packing->parcel + i * size;
        pc_ticket ticket = pc_ticket_of(mailing->questions, number);
        if (mailing->thresholds != NULL)
            ticket =
                (pc_ticket){mailing->thresholds[number], ticket.excluded, packing->rank, number};
        memcpy(record, &ticket, sizeof ticket);
        memset(record + size - 8, 0, 8);
        pc_point_store(&mailing->questions->points, number, mailing->type, record + sizeof ticket);
    }
}

void *pc_parcel_pack(pc_job *job, const pc_mailing *mailing, const int32_t *chosen, int64_t count,
                     int64_t *bytes)
{
    *bytes = count * record_size(mailing);
    struct packing packing = {mailing, job->rank, chosen, pc_alloc(job, *bytes, 1)};
    pc_parallel(job, NULL, count, ROWS_PER_TASK, pack_questions, &packing);
    return packing.parcel;
}

pc_questions pc_parcel_open(const pc_mailing *mailing, const void *parcel, int64_t bytes)
{
    const int64_t size = record_size(mailing);
    pc_questions questions = {.tickets = parcel, .ticket_stride = size};
    questions.points =
        pc_points_like(&mailing->questions->points, mailing->type,
                       (const char *)parcel + sizeof(pc_ticket), bytes / size, NULL, NULL);
    questions.points.layout.row_stride = size;
    return questions;
}

pc_questions pc_send_questions(pc_job *job, const pc_mailing *mailing, const int32_t *chosen,
                               const int32_t *ranks, int64_t count)
{
    pc_route route = pc_route_plan(job, ranks, count);
    int32_t *grouped = pc_alloc(job, count, sizeof *grouped);
    for (int64_t i = 0; i < count; i++)
        grouped[i] = chosen ? chosen[route.order[i]] : (int32_t)route.order[i];
    int64_t bytes = 0;
    void *parcel = pc_parcel_pack(job, mailing, grouped, count, &bytes);
    const int64_t size = record_size(mailing);
    const void *arrived =
        pc_exchange(job, parcel, route.send_starts, route.receive_starts, (size_t)size);
    bytes = route.received * size;
    pc_free(job, parcel);
    pc_free(job, grouped);
    pc_route_free(job, &route);
    return pc_parcel_open(mailing, arrived, bytes);
}

/* An answer is an entry that holds its length and its row, followed by its neighbours. Empty ones
 * are not sent. */
struct delivery {
    pc_sink sink;
    const pc_answers *answers;
    pc_entry *stream;
    int64_t *places; /* of each answer in the stream; -1 for one that stays on this rank */
    int32_t *rows;
};

static int64_t travelling_length(const pc_answers *answers, int64_t count)
{
    return answers->request.count_only ? 1 : 1 + count;
}

static void pack_answers(void *context, int64_t first, int64_t end, int worker)
{
    const struct delivery *delivery = context;
    const pc_sink *sink = &delivery->sink;
    for (int64_t i = first; i < end; i++) {
        const pc_found found = delivery->answers->rows[i];
        if (sink->expect != NULL && i + ROWS_AHEAD < end && delivery->places[i + ROWS_AHEAD] < 0)
            sink->expect(sink->context, delivery->rows[i + ROWS_AHEAD]);
        if (found.count == 0)
            continue;
        if (delivery->places[i] < 0) {
            sink->take(sink->context, worker, delivery->rows[i], found);
            continue;
        }
        pc_entry *head = delivery->stream + delivery->places[i];
        *head = (pc_entry){(double)found.count, delivery->rows[i]};
        pc_copy(head + 1, found.entries, travelling_length(delivery->answers, found.count) - 1,
                sizeof *head);
    }
}

static void unpack_answers(void *context, int64_t first, int64_t end, int worker)
{
    const struct delivery *delivery = context;
    const pc_sink *sink = &delivery->sink;
    for (int64_t i = first; i < end; i++) {
        if (sink->expect != NULL && i + ROWS_AHEAD < end)
            sink->expect(sink->context, delivery->stream[delivery->places[i + ROWS_AHEAD]].id);
        pc_entry *head = delivery->stream + delivery->places[i];
        sink->take(sink->context, worker, head->id, (pc_found){head + 1, (int64_t)head->key});
    }
}

/* Gives each answer its place in the stream, and returns where each rank's part starts. */
static int64_t *lay_out(pc_job *job, const pc_questions *questions, struct delivery *delivery)
{
    const pc_answers *answers = delivery->answers;
    int64_t *starts = pc_alloc_zero(job, job->ranks + 1, sizeof *starts);
    int32_t *ranks = pc_alloc(job, answers->count, sizeof *ranks);
    for (int64_t i = 0; i < answers->count; i++) {
        const pc_ticket ticket = pc_ticket_of(questions, i);
        const bool travels = ticket.rank != job->rank && answers->rows[i].count > 0;
        ranks[i] = ticket.rank;
        delivery->rows[i] = ticket.rank == job->rank || travels ? ticket.row : 0;
        delivery->places[i] = travels ? starts[ticket.rank + 1] : -1;
        starts[ticket.rank + 1] += travels ? travelling_length(answers, answers->rows[i].count) : 0;
    }
    for (int rank = 0; rank < job->ranks; rank++)
        starts[rank + 1] += starts[rank];
    for (int64_t i = 0; i < answers->count; i++)
        delivery->places[i] += delivery->places[i] < 0 ? 0 : starts[ranks[i]];
    pc_free(job, ranks);
    return starts;
}

void pc_send_answers(pc_job *job, const pc_questions *questions, const pc_answers *answers,
                     pc_sink sink)
{
    int64_t capacity = answers->count;
    struct delivery delivery = {sink, answers, NULL, pc_alloc(job, capacity, sizeof(int64_t)),
                                pc_alloc(job, capacity, sizeof(int32_t))};
    int64_t *send_starts = lay_out(job, questions, &delivery);
    pc_entry *outgoing = pc_alloc(job, send_starts[job->ranks], sizeof *outgoing);
    delivery.stream = outgoing;
    pc_parallel(job, NULL, answers->count, ROWS_PER_TASK, pack_answers, &delivery);
    int64_t *starts = pc_receive_starts(job, send_starts);
    delivery.stream = pc_exchange(job, outgoing, send_starts, starts, sizeof *outgoing);
    pc_free(job, outgoing);

    /* One sender at a time, since several may answer for the same row. */
    for (int rank = 0; rank < job->ranks; rank++) {
        int64_t count = 0;
        for (int64_t place = starts[rank]; place < starts[rank + 1];
             place += travelling_length(answers, (int64_t)delivery.stream[place].key)) {
            delivery.places = pc_reserve(job, delivery.places, count + 1, &capacity, sizeof place);
            delivery.places[count++] = place;
        }
        pc_parallel(job, NULL, count, ROWS_PER_TASK, unpack_answers, &delivery);
    }
    const void *blocks[] = {delivery.stream, delivery.places, delivery.rows, send_starts, starts};
    for (int64_t i = 0; i < PC_LENGTH(blocks); i++)
        pc_free(job, blocks[i]);
}
