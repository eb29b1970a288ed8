#include "hierarchy/single/copies.h"

#include "spread/duplicates.h"

enum { TOLERATED_PAIRS = 1 };

pc_copies pc_copies_set_aside(pc_job *job, const pc_points *points)
{
    if (!pc_copies_abound(job, points, TOLERATED_PAIRS))
        return (pc_copies){.originals = *points};
    const pc_rows *rows = &points->rows;
    int32_t *firsts = pc_first_copies(job, points);
    int32_t *lowest = pc_alloc(job, rows->count, sizeof *lowest); /* for each first */
    for (int32_t point = 0; point < rows->count; point++) {
        const int32_t first = firsts[point];
        if (first == point || pc_row_id(rows, point) < pc_row_id(rows, lowest[first]))
            lowest[first] = point;
    }

    pc_copies copies = {.merges = pc_alloc(job, rows->count, sizeof(pc_entry))};
    int32_t *originals = firsts; /* overwrites only what has been read */
    for (int32_t point = 0; point < rows->count; point++) {
        const int32_t original = lowest[firsts[point]];
        if (original == point)
            originals[point - copies.count] = point;
        else
            copies.merges[copies.count++] =
                pc_merge_of(0, pc_row_id(rows, original), pc_row_id(rows, point));
    }
    copies.originals = pc_points_choose(job, points, originals, rows->count - copies.count);
    pc_free(job, lowest);
    pc_free(job, firsts);
    return copies;
}

void pc_copies_free(pc_job *job, pc_copies *copies)
{
    if (copies->merges != NULL)
        pc_free(job, copies->originals.rows.places);
    pc_free(job, copies->merges);
}

void pc_copies_attach(const pc_copies *copies, const pc_watchlists *lists)
{
    pc_forest *forest = lists->forest;
    for (int64_t i = 0; i < copies->count; i++) {
        int64_t lowest = pc_merge_lower(copies->merges[i]);
        const pc_lead nearest = lists->leads[forest->slots[lowest] - lists->first_slot];
        if (nearest.length == 0)
            lowest = pc_min(lowest, forest->leaves[nearest.slot]);
        forest->merges.entries[forest->merges.count++] =
            pc_merge_of(0, lowest, pc_merge_higher(copies->merges[i]));
    }
}
