/* Linking friends on one rank, without ever listing the pairs. */
#ifndef PC_HIERARCHY_SINGLE_FRIENDS_LINKS_H
#define PC_HIERARCHY_SINGLE_FRIENDS_LINKS_H

#include "search/search.h"

typedef struct pc_linker {
    pc_job *job;
    pc_points points; /* with their own numbers for ids */
    double radius;    /* reduced */
    pc_search_index *index;
    pc_searcher **searchers;
    int32_t *parents; /* never above the point itself, so a root is the first of its set */
    int64_t *labels;  /* the roots as the index last heard of them, or NULL */
} pc_linker;

/* Links the points among themselves. Their view skips no row. */
pc_linker pc_linker_start(pc_job *job, const pc_points *points, double radius);

/* Links all friends of each of another rank's points. Returns one of them for each, or -1. */
int32_t *pc_linker_host(pc_linker *linker, const pc_points *visitors);

/* Makes each point's parent its root. */
void pc_linker_flatten(pc_linker *linker);

/* Frees all but the parents. */
void pc_linker_free(pc_linker *linker);

#endif
