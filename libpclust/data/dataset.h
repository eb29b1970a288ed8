/* What a pc_dataset holds. Solves read it through a view: points.h or matrix.h. */
#ifndef PC_DATA_DATASET_H
#define PC_DATA_DATASET_H

#include "data/space.h"

/* Where values lie: in `columns` if there are any, and otherwise at strides from `first`. */
typedef struct pc_layout {
    pc_type type;
    const char *first;
    int64_t row_stride;
    int64_t column_stride;
    const void *const *columns;
} pc_layout;

typedef enum pc_form { PC_FORM_POINTS, PC_FORM_DENSE, PC_FORM_SPARSE } pc_form;

typedef struct pc_description {
    pc_form form;
    pc_matrix_kind kind;
    pc_layout layout;
    bool by_columns; /* which a rank without rows may have said with a NULL list */
    const int64_t *sparse_offsets;
    const int64_t *sparse_columns;
    int64_t count;     /* rows on this rank */
    int64_t first_row; /* rows on earlier ranks */
    int64_t total;     /* rows on all ranks */
    bool has_ids;      /* the same on all ranks, which the pointers need not be */
    bool has_weights;
    const int64_t *ids;
    const double *weights;
    const uint8_t *masked;
    pc_space space;
} pc_description;

/* A change makes a whole new description, which replaces the old only once all ranks agree. */
struct pc_dataset {
    pc_comm *comm;
    const pc_description *description;
};

static inline int64_t pc_type_size(pc_type type)
{
    return type == PC_F32 ? sizeof(float) : sizeof(double);
}

/* Hosts may pack their structs, so nothing is assumed of `place`'s alignment. */
static inline double pc_load_value(pc_type type, const char *place)
{
    float narrow;
    double wide;
    if (type == PC_F32) {
        memcpy(&narrow, place, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, place, sizeof wide);
    return wide;
}

static inline double pc_layout_value(const pc_layout *layout, int64_t row, int64_t column)
{
    const char *top =
        layout->columns ? layout->columns[column] : layout->first + column * layout->column_stride;
    return pc_load_value(layout->type, top + row * layout->row_stride);
}

static inline pc_comm *pc_dataset_comm(const pc_dataset *dataset)
{
    return dataset ? dataset->comm : NULL;
}

/* The same points, measured in the space of others, which an error calls `others`. */
pc_description pc_description_in_space(pc_job *job, const pc_description *data,
                                       const pc_space *space, const char *others);

/* Edits a draft, which may point to the host's arrays: they are copied afterwards. */
typedef void (*pc_edit)(pc_job *job, pc_description *draft, const void *argument);

/* Collective. Applies `edit` to the dataset on all ranks, or on none. */
pc_status pc_dataset_edit(pc_dataset *dataset, const char *call, pc_edit edit,
                          const void *argument);

/* Collective. Makes a dataset whose description starts as that of `source`, and is then edited. It
 * owns the blocks that `edit` keeps. */
pc_status pc_dataset_derive(const pc_dataset *source, const char *call, pc_edit edit,
                            const void *argument, pc_dataset **dataset);

#endif
