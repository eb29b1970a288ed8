/* Filling the table. Each tile above the diagonal is computed once, and its mirror image goes to
 * the rank that owns those rows. */
#include "hierarchy/table.h"
#include "parallel/exchange.h"

static const char phase[] = "measuring distances";

struct tile {
    double costs[PC_TILE][PC_TILE];
    int64_t top;
    int64_t left;
    int64_t padding[6]; /* to a whole cache line */
};

struct filling {
    const pc_table *table;
    pc_tile_source source;
    void *context;
    int64_t blocks;
    int64_t first;        /* the block of rows at which this rank's part of the step starts */
    struct tile *scratch; /* one for each worker */
    struct tile *transit;
    int64_t *places; /* in transit, of each tile that leaves */
};

static int64_t extent(const pc_table *table, int64_t first)
{
    return pc_min(table->size - first, PC_TILE);
}

static void store_mirrored(const pc_table *table, const struct tile *tile)
{
    const int64_t rows = extent(table, tile->top);
    for (int64_t column = 0; column < extent(table, tile->left); column++) {
        double *mirror = pc_table_row(table, tile->left + column) + tile->top;
        if (tile->top == tile->left)
            mirror[column] = INFINITY;
        for (int64_t row = 0; row < (tile->top == tile->left ? column : rows); row++)
            mirror[row] = tile->costs[row][column];
    }
}

static void make_tiles(void *context, int64_t first, int64_t end, int worker)
{
    const struct filling *filling = context;
    const pc_table *table = filling->table;
    for (int64_t i = first; i < end; i++) {
        const int64_t width = filling->blocks - filling->first;
        const int64_t top = (filling->first + i / width) * PC_TILE;
        const int64_t left = (filling->first + i % width) * PC_TILE;
        if (left < top)
            continue;
        const bool stays = pc_table_owner(table, left) == table->job->rank;
        struct tile *tile =
            stays ? &filling->scratch[worker] : &filling->transit[filling->places[i]];
        tile->top = top;
        tile->left = left;
        filling->source(filling->context, worker, tile->top, left, tile->costs);
        for (int64_t row = 0; row < extent(table, tile->top); row++)
            pc_copy(pc_table_row(table, tile->top + row) + left, tile->costs[row],
                    extent(table, left), sizeof(double));
        if (stays)
            store_mirrored(table, tile);
    }
}

static void store_arrivals(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct filling *filling = context;
    for (int64_t i = first; i < end; i++)
        store_mirrored(filling->table, &filling->transit[i]);
}

/* Groups the tiles that leave by their destination, and returns where each group starts. */
static int64_t *plan_transit(const struct filling *filling, int64_t tiles)
{
    pc_job *job = filling->table->job;
    int64_t *starts = pc_alloc_zero(job, job->ranks + 1, sizeof *starts);
    for (int rank = 0; rank < job->ranks; rank++) {
        const int64_t first = (rank - job->rank + job->ranks) % job->ranks;
        starts[rank + 1] = starts[rank];
        for (int64_t i = first; i < tiles && rank != job->rank; i += job->ranks)
            filling->places[i] = starts[rank + 1]++;
    }
    return starts;
}

static void deliver(struct filling filling, const int64_t *starts)
{
    pc_job *job = filling.table->job;
    int64_t *arrivals = pc_receive_starts(job, starts);
    filling.transit = pc_exchange(job, filling.transit, starts, arrivals, sizeof(struct tile));
    pc_parallel(job, NULL, arrivals[job->ranks], 4, store_arrivals, &filling);
    pc_free(job, filling.transit);
    pc_free(job, arrivals);
}

void pc_table_fill(pc_table *table, pc_tile_source source, void *context)
{
    pc_job *job = table->job;
    const int64_t blocks = pc_divide_up(table->size, PC_TILE);
    struct filling filling = {
        .table = table,
        .source = source,
        .context = context,
        .blocks = blocks,
        .scratch = pc_alloc_zero(job, job->threads, sizeof(struct tile)),
        .transit = pc_alloc_zero(job, job->ranks > 1 ? blocks : 0, sizeof(struct tile)),
        .places = pc_alloc(job, blocks, sizeof(int64_t))};
    /* A step is one block of rows for each rank. A lone rank has no reason to pause. */
    const int64_t height = job->ranks > 1 ? 1 : blocks;
    for (int64_t first = 0; first < blocks; first += job->ranks * height) {
        pc_progress_report(job, phase, first * (2 * blocks - first), blocks * blocks, NAN);
        filling.first = first + job->rank;
        const int64_t width = pc_max(blocks - filling.first, 0);
        int64_t *starts = plan_transit(&filling, width);
        pc_parallel(job, job->ranks > 1 ? NULL : phase, height * width, 1, make_tiles, &filling);
        if (job->ranks > 1)
            deliver(filling, starts);
        pc_free(job, starts);
    }
    pc_free(job, filling.places);
    pc_free(job, filling.transit);
    pc_free(job, filling.scratch);
}
