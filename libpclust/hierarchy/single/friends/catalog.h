/* The groups' descriptions in a result. Each rank keeps a range of them. */
#ifndef PC_HIERARCHY_SINGLE_FRIENDS_CATALOG_H
#define PC_HIERARCHY_SINGLE_FRIENDS_CATALOG_H

#include "data/result.h"
#include "parallel/ranges.h"

/* Collective. Takes over a block with a description for each of the numbering's keys. */
void pc_result_set_catalog(pc_job *job, pc_result *result, const pc_numbering *numbering,
                           double *descriptions);

#endif
