/* The store that holds the cost of every pair of clusters. Whole rows are dealt to the ranks in
 * turn, a block of PC_TILE at a time, and slots are in the order of their names. */
#ifndef PC_HIERARCHY_TABLE_H
#define PC_HIERARCHY_TABLE_H

#include "hierarchy/clusters.h"

typedef struct pc_table {
    pc_job *job;
    const pc_clusters *clusters;
    pc_metric units;
    int64_t size;
    int64_t stride; /* the columns past `size` are infinite, like the diagonal */
    double *rows;

    /* The store's own. */
    pc_update_rule rule;
    pc_update *updates; /* every merge so far */
    int64_t update_count;
    int32_t *applied;            /* how many of them each row has had */
    struct pc_table_view *views; /* one for each worker */
} pc_table;

static inline int pc_table_owner(const pc_table *table, int64_t slot)
{
    return (int)(slot / PC_TILE % table->job->ranks);
}

/* For a slot that this rank owns. */
static inline double *pc_table_row(const pc_table *table, int64_t slot)
{
    const int64_t block = slot / PC_TILE / table->job->ranks;
    return table->rows + (block * PC_TILE + slot % PC_TILE) * table->stride;
}

/* A table for packed clusters, whose costs are yet to be filled in. */
pc_table *pc_table_create(const pc_clusters *clusters, pc_metric units);
void pc_table_free(pc_table *table);
pc_store pc_table_store(pc_table *table);

/* Computes the costs of the PC_TILE slots from `top` on with those from `left` on, which is no
 * less. Only the places above the table's diagonal and within its size are read. */
typedef void (*pc_tile_source)(void *context, int worker, int64_t top, int64_t left,
                               double tile[PC_TILE][PC_TILE]);

/* Collective. Fills the table, and asks for each tile once, on the rank that owns its rows. */
void pc_table_fill(pc_table *table, pc_tile_source source, void *context);

/* Collective. Packs clusters that are one point or centre each, and makes their table. */
pc_table *pc_table_of_centers(pc_clusters *clusters, const pc_points *centers);

/* Collective. Gives each leaf a slot, and makes their table from the host's matrix. */
pc_table *pc_table_of_matrix(pc_clusters *clusters, const pc_leaves *leaves);

#endif
