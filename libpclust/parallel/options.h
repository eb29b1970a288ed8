/* Options structs, described by tables that give their defaults, ranges and messages. */
#ifndef PC_PARALLEL_OPTIONS_H
#define PC_PARALLEL_OPTIONS_H

#include "parallel/job.h"

/* Every field has eight bytes, so no struct has padding. */
typedef enum pc_field_kind {
    PC_FIELD_INTEGER,
    PC_FIELD_REAL,
    PC_FIELD_OPTIONAL_REAL, /* NaN means unset */
    PC_FIELD_SEED,
    PC_FIELD_POINTER /* the one kind that may differ between ranks */
} pc_field_kind;

typedef struct pc_field {
    const char *name;
    size_t offset;
    pc_field_kind kind;
    double least; /* inclusive, for numbers */
    double most;
} pc_field;

#define PC_FIELD(options, field) #field, offsetof(options, field)

typedef struct pc_options_table {
    const char *name;
    const void *defaults;
    size_t size;
    const pc_field *fields;
    int64_t field_count;
} pc_options_table;

/* Fills a host's struct of `size` bytes, which may be older or newer than the library's. */
void pc_options_init(const pc_options_table *table, void *options, size_t size);

/* Collective. Turns the host's struct, or NULL, into a whole and checked one of the library's. */
void pc_options_load(pc_job *job, const pc_options_table *table, const void *given, void *options);

#endif
