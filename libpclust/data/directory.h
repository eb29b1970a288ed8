/* Finding rows by id. A hash of each id names the rank that keeps track of it. */
#ifndef PC_DATA_DIRECTORY_H
#define PC_DATA_DIRECTORY_H

#include "data/rows.h"

/* Collective. Fails on an id that is negative or used twice. */
void pc_check_ids(pc_job *job, const pc_rows *rows);

/* Collective. This rank offers an item for each of its `offered` ids, and gets a new array with
 * the item of each of its `wanted` ids. Fails if no rank offers one of them. */
void *pc_look_up(pc_job *job, const int64_t *offered, const void *items, int64_t offered_count,
                 size_t size, const int64_t *wanted, int64_t wanted_count);

#endif
