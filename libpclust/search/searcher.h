/* A searcher's scratch, for the files of search/ only. Arrays grow when they are first needed. */
#ifndef PC_SEARCH_SEARCHER_H
#define PC_SEARCH_SEARCHER_H

#include "search/search.h"

typedef struct pc_buffer {
    void *items;
    int64_t capacity; /* bytes */
} pc_buffer;

typedef enum pc_buffer_use {
    PC_BUFFER_QUERY_POINTS,
    PC_BUFFER_ROW,
    PC_BUFFER_TREE_BOUNDS,
    PC_BUFFER_NARROWED,
    PC_BUFFER_BYTES,
    PC_BUFFER_PANELS,
    PC_BUFFER_TILE,
    PC_BUFFER_CANDIDATES,
    PC_BUFFER_SIGHTINGS,
    PC_BUFFER_NEAREST,
    PC_BUFFER_COUNT
} pc_buffer_use;

/* What a query has found so far in pc_search_nearest. */
typedef struct pc_list {
    pc_found *found;
    int64_t sorted;  /* entries that are known to be in order */
    pc_buffer grown; /* holds the entries when their number has no limit */
    pc_job *job;
} pc_list;

struct pc_searcher {
    pc_job *job;
    int64_t dims;
    int64_t leaves_searched; /* by one query each; it tells how well a tree prunes */
    pc_buffer buffers[PC_BUFFER_COUNT];
    pc_query queries[PC_BATCH];
    pc_found found[PC_BATCH];
    pc_list lists[PC_BATCH];
};

/* Room for `count` items, with unspecified contents. */
void *pc_searcher_buffer(pc_searcher *searcher, pc_buffer_use use, int64_t count, size_t size);

#endif
