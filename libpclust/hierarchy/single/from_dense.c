/* The minimum spanning tree of a dense matrix, whose columns are the slots.
 *
 * An entry is an edge of both its row and its column, so the nearer of (i, j) and (j, i) counts and
 * nothing is transposed. One pass over a rank's rows fills a list for every slot, and one or two
 * passes usually settle the tree. */
#include "hierarchy/single/sources.h"
#include "hierarchy/single/watchlists.h"

enum { ROOM = 6, STRETCH = 16, ENTRIES_PER_TASK = 1 << 16 };

/* One worker's. */
struct reader {
    pc_watchlists lists;
    double *reaches; /* of the lists, packed */
    double *costs;   /* of a row */
};

struct pass {
    pc_job *job;
    const pc_leaves *leaves;
    struct reader *readers;
};

static void add(const struct reader *reader, int64_t list, double length, int64_t foreigner)
{
    if (length > reader->reaches[list])
        return;
    pc_watchlist_add(&reader->lists, list, length, (int32_t)foreigner);
    reader->reaches[list] = pc_watchlist_reach(&reader->lists, list);
}

/* Few entries are within reach, so a loop without branches rules out whole stretches. */
static bool any_within_reach(const double *costs, double offset, const double *reaches,
                             double row_reach)
{
    double margins[2] = {-1, -1};
    for (int i = 0; i < STRETCH; i += 2)
        for (int lane = 0; lane < 2; lane++) {
            /* Infinity less infinity is NaN, which pc_greater passes over in this place. */
            const double reach = pc_greater(reaches[i + lane], row_reach);
            margins[lane] = pc_greater(reach - (costs[i + lane] + offset), margins[lane]);
        }
    return pc_greater(margins[0], margins[1]) >= 0;
}

static void read_row(const pc_leaves *leaves, const struct reader *reader, int64_t row)
{
    const int32_t *components = reader->lists.forest->components;
    const int64_t slot = leaves->matrix.first_column + row;
    const int64_t size = leaves->count;
    pc_matrix_copy_row(&leaves->matrix, row, reader->costs);
    for (int64_t first = 0; first < size; first += STRETCH) {
        if (first + STRETCH <= size &&
            !any_within_reach(reader->costs + first, leaves->cost_offset, reader->reaches + first,
                              reader->reaches[slot]))
            continue;
        for (int64_t column = first; column < pc_min(first + STRETCH, size); column++) {
            const double length = reader->costs[column] + leaves->cost_offset;
            if (length == INFINITY || components[column] == components[slot])
                continue;
            add(reader, slot, length, column);
            add(reader, column, length, slot);
        }
    }
}

/* In a sorted matrix each row would displace the one before it from the columns' lists, so rows are
 * taken in a scattered order. A prime above any count makes that a permutation. */
static void read_rows(void *context, int64_t first, int64_t end, int worker)
{
    const struct pass *pass = context;
    const int64_t prime = 2654435761;
    for (int64_t turn = first; turn < end; turn++)
        read_row(pass->leaves, &pass->readers[worker],
                 turn * prime % pass->leaves->matrix.rows.count);
}

static void clear_lists(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct pass *pass = context;
    for (const struct reader *reader = pass->readers + first; reader < pass->readers + end;
         reader++)
        for (int64_t slot = 0; slot < pass->leaves->count; slot++) {
            pc_watchlist_set(&reader->lists, slot, NULL, 0, INFINITY);
            reader->reaches[slot] = INFINITY;
        }
}

static void combine_lists(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct pass *pass = context;
    for (int other = 1; other < pass->job->threads; other++) {
        const pc_watchlists *lists = &pass->readers[other].lists;
        for (int64_t place = first * ROOM; place < end * ROOM; place++)
            if (lists->slots[place] != PC_UNKNOWN_SLOT)
                add(pass->readers, place / ROOM, lists->lengths[place], lists->slots[place]);
    }
}

/* Leaves the lists with the first reader. */
static void read_matrix(void *context)
{
    struct pass *pass = context;
    pc_job *job = pass->job;
    const int64_t size = pass->leaves->count;
    pc_parallel(job, NULL, job->threads, 1, clear_lists, pass);
    pc_parallel(job, "reading the matrix", pass->leaves->matrix.rows.count, ENTRIES_PER_TASK / size,
                read_rows, pass);
    pc_parallel(job, NULL, size, 256, combine_lists, pass);
}

pc_merges pc_span_dense(pc_job *job, const pc_leaves *leaves)
{
    const int64_t size = leaves->count;
    pc_forest forest = pc_forest_create(job, leaves->column_leaves, size, size);
    struct pass pass = {job, leaves, pc_alloc(job, job->threads, sizeof(struct reader))};
    for (int worker = 0; worker < job->threads; worker++) {
        pass.readers[worker].lists = pc_watchlists_create(&forest, 0, size, ROOM);
        pass.readers[worker].reaches = pc_alloc(job, size, sizeof(double));
        pass.readers[worker].costs = pc_alloc(job, size, sizeof(double));
    }

    read_matrix(&pass);
    pc_watchlists_span(&pass.readers->lists, read_matrix, &pass);
    pc_forest_join_unrelated(&forest);

    for (int worker = 0; worker < job->threads; worker++) {
        pc_watchlists_free(&pass.readers[worker].lists);
        pc_free(job, pass.readers[worker].reaches);
        pc_free(job, pass.readers[worker].costs);
    }
    pc_free(job, pass.readers);
    return pc_forest_finish(&forest);
}
