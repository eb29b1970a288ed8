#include "output/array.h"

#include <csv.h>
#include <inttypes.h>
#include <string.h>

#include "base/exchange.h"
#include "base/memory.h"
#include "output/folder.h"

enum { NPY_HEAD_BYTES = 128, NPY_PREFIX_BYTES = 10, NUMBER_BYTES = 32 };

struct buffer {
    char *bytes;
    int64_t length;
    int64_t capacity;
};

static int64_t row_length(const struct array *array)
{
    return array->columns > 0 ? array->columns : 1;
}

static char *npy_head(bool is_real, int64_t rows, int64_t columns)
{
    const char *shape = columns > 0 ? text_format("%" PRId64 ", %" PRId64, rows, columns)
                                    : text_format("%" PRId64 ",", rows);
    const char *description =
        text_format("{'descr': '%c%c8', 'fortran_order': False, 'shape': (%s), }",
                    __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<', is_real ? 'f' : 'i', shape);
    /* Version 1.0, then the length of the description in two bytes, the low one first. */
    int length = NPY_HEAD_BYTES - NPY_PREFIX_BYTES;
    return text_format("\x93NUMPY%c%c%c%c%-*s\n", 1, 0, length, 0, length - 1, description);
}

static void write_npy(const struct array *array, int64_t rows)
{
    int64_t total_rows = reduce_over_ranks(rows, MPI_SUM);
    /* A rank without rows may have neither pointer. */
    bool is_real = reduce_over_ranks(array->reals != NULL, MPI_MAX);
    const void *values = is_real ? (const void *)array->reals : array->integers;
    folder_write(folder_array_file(array->name), npy_head(is_real, total_rows, array->columns),
                 process_rank() == 0 ? NPY_HEAD_BYTES : 0, values,
                 rows * row_length(array) * (int64_t)sizeof(double));
}

/* Returns the buffer's end, with room for `bytes` more. */
static char *room_for(struct buffer *buffer, size_t bytes)
{
    buffer->bytes = reserve(buffer->bytes, &buffer->capacity, buffer->length + (int64_t)bytes, 1);
    return buffer->bytes + buffer->length;
}

/* Quotes do not stop a spreadsheet from running a formula; an apostrophe does. */
static void append_name(struct buffer *buffer, const char *name)
{
    char *guarded = text_format("%s%s", strspn(name, "=+-@") > 0 ? "'" : "", name);
    size_t length = csv_write(NULL, 0, guarded, strlen(guarded));
    char *end = room_for(buffer, length + 1);
    csv_write(end, length, guarded, strlen(guarded));
    end[length] = ',';
    buffer->length += (int64_t)length + 1;
    release(guarded);
}

static void append_number(struct buffer *buffer, const struct array *array, int64_t index,
                          char ending)
{
    char *end = room_for(buffer, NUMBER_BYTES);
    if (array->reals)
        buffer->length += snprintf(end, NUMBER_BYTES, "%.17g%c", array->reals[index], ending);
    else
        buffer->length +=
            snprintf(end, NUMBER_BYTES, "%" PRId64 "%c", array->integers[index], ending);
}

static void write_csv(const struct array *array, int64_t rows)
{
    struct buffer buffer = {0};
    int64_t length = row_length(array);
    for (int64_t row = 0; row < rows; row++) {
        if (array->row_names)
            append_name(&buffer, array->row_names[row]);
        for (int64_t column = 0; column < length; column++)
            append_number(&buffer, array, row * length + column, column + 1 < length ? ',' : '\n');
    }
    folder_write(folder_array_file(array->name), NULL, 0, buffer.bytes, buffer.length);
    release(buffer.bytes);
}

void array_write(const struct array *array)
{
    if (!folder_is_wanted())
        return;
    int64_t rows = array->replicated && process_rank() != 0 ? 0 : array->rows;
    if (folder_format() == FORMAT_NPY)
        write_npy(array, rows);
    else
        write_csv(array, rows);
}
