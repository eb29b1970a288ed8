/* NumPy's .npy format, versions 1 to 3. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/exchange.h"
#include "base/memory.h"
#include "base/progress.h"
#include "input/table.h"

#define MAGIC "\x93NUMPY"

enum { MAGIC_BYTES = sizeof MAGIC - 1, LENGTH_OFFSET = MAGIC_BYTES + 2, RUN_ITEMS = 4096 };

typedef void (*converter)(const void *items, int64_t count, double *values);

struct item_type {
    const char *code;
    int64_t bytes;
    converter convert;
};

struct npy_layout {
    const struct item_type *type;
    bool is_swapped;
    bool is_column_major;
    int64_t rows;
    int64_t data_start;
};

static double from_half(uint16_t bits)
{
    int exponent = (bits >> 10) & 0x1f;
    int fraction = bits & 0x3ff;
    double magnitude = exponent == 0 ? ldexp(fraction, -24) : ldexp(fraction + 1024, exponent - 25);
    if (exponent == 0x1f)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

#define DEFINE_CONVERTER(name, type, to_double)                                                    \
    static void name(const void *items, int64_t count, double *values)                             \
    {                                                                                              \
        for (int64_t i = 0; i < count; i++)                                                        \
            values[i] = to_double(((const type *)items)[i]);                                       \
    }

DEFINE_CONVERTER(convert_i1, int8_t, (double))
DEFINE_CONVERTER(convert_i2, int16_t, (double))
DEFINE_CONVERTER(convert_i4, int32_t, (double))
DEFINE_CONVERTER(convert_i8, int64_t, (double))
DEFINE_CONVERTER(convert_u1, uint8_t, (double))
DEFINE_CONVERTER(convert_u2, uint16_t, (double))
DEFINE_CONVERTER(convert_u4, uint32_t, (double))
DEFINE_CONVERTER(convert_u8, uint64_t, (double))
DEFINE_CONVERTER(convert_f2, uint16_t, from_half)
DEFINE_CONVERTER(convert_f4, float, (double))
DEFINE_CONVERTER(convert_f8, double, (double))
DEFINE_CONVERTER(convert_f16, long double, (double))

static const struct item_type item_types[] = {
    {"b1", 1, convert_u1},
    {"i1", 1, convert_i1},
    {"i2", 2, convert_i2},
    {"i4", 4, convert_i4},
    {"i8", 8, convert_i8},
    {"u1", 1, convert_u1},
    {"u2", 2, convert_u2},
    {"u4", 4, convert_u4},
    {"u8", 8, convert_u8},
    {"f2", 2, convert_f2},
    {"f4", 4, convert_f4},
    {"f8", 8, convert_f8},
#if __SIZEOF_LONG_DOUBLE__ == 16
    {"f16", 16, convert_f16},
#endif
    {0},
};

static _Noreturn void fail_damaged(const struct table *table)
{
    fail("%s has a damaged .npy header", table->file->path);
}

/* Returns the header's text, which is a Python dictionary, and notes where the data starts. */
static const char *read_description(const struct table *table, struct npy_layout *layout)
{
    unsigned char major_version = 0;
    file_read(table->file, MAGIC_BYTES, &major_version, 1);
    int length_bytes = major_version == 1 ? 2 : 4;
    unsigned char digits[4] = {0};
    file_read(table->file, LENGTH_OFFSET, digits, length_bytes);
    int64_t length = digits[0] | digits[1] << 8 | digits[2] << 16 | (int64_t)digits[3] << 24;

    layout->data_start = LENGTH_OFFSET + length_bytes + length;
    if (layout->data_start > table->file->size)
        fail("%s is truncated within its header", table->file->path);
    char *description = allocate(length + 1, 1);
    file_read(table->file, LENGTH_OFFSET + length_bytes, description, length);
    return description;
}

static const char *value_of(const struct table *table, const char *description, const char *key)
{
    const char *value = strstr(description, key);
    if (!value)
        fail_damaged(table);
    value += strlen(key);
    return value + strspn(value, "'\": ");
}

static void parse_type(const struct table *table, const char *text, struct npy_layout *layout)
{
    char order = '\0';
    char code[16] = "";
    if (sscanf(text, "%c%15[^'\"]", &order, code) != 2 || !strchr("<>|=", order))
        fail("%s holds records; save a plain array of numbers", table->file->path);
    layout->is_swapped = order == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '<' : '>');
    for (layout->type = item_types; layout->type->code; layout->type++) {
        if (strcmp(code, layout->type->code) == 0)
            return;
    }
    fail("%s holds values of type %c%s, which are not real numbers", table->file->path, order,
         code);
}

static void parse_shape(struct table *table, const char *text, struct npy_layout *layout)
{
    int64_t extents[2] = {0, 1};
    int dimensions = 0;
    for (text += strspn(text, "( "); *text != ')'; dimensions++) {
        char *end = NULL;
        int64_t extent = strtoll(text, &end, 10);
        if (end == text || extent < 0)
            fail_damaged(table);
        if (dimensions < 2)
            extents[dimensions] = extent;
        text = end + strspn(end, "L, ");
    }
    if (dimensions < 1 || dimensions > 2)
        fail("%s has %d dimensions; reshape it to rows and columns", table->file->path, dimensions);
    layout->rows = extents[0];
    table->columns = extents[1];
}

static void check_size(const struct table *table, const struct npy_layout *layout)
{
    double needed = (double)layout->rows * (double)table->columns * (double)layout->type->bytes;
    int64_t present = table->file->size - layout->data_start;
    if (needed > (double)present)
        fail("%s is truncated: its %" PRId64 " x %" PRId64 " values take %.0f bytes, and it has "
             "%" PRId64,
             table->file->path, layout->rows, table->columns, needed, present);
    if (needed < (double)present)
        fail("%s has bytes after its array; were several arrays saved to it?", table->file->path);
}

static void reverse_bytes(unsigned char *items, int64_t count, int64_t size)
{
    for (unsigned char *item = items; item < items + count * size; item += size) {
        for (int64_t i = 0; i < size / 2; i++) {
            unsigned char byte = item[i];
            item[i] = item[size - 1 - i];
            item[size - 1 - i] = byte;
        }
    }
}

/* Reads up to RUN_ITEMS consecutive items into values[target], values[target + stride], ... */
static void read_run(struct table *table, int64_t item, int64_t count, int64_t target,
                     int64_t stride)
{
    static _Alignas(long double) unsigned char items[RUN_ITEMS * sizeof(long double)];
    static double run[RUN_ITEMS];
    const struct npy_layout *layout = table->layout;
    int64_t size = layout->type->bytes;
    file_read(table->file, layout->data_start + item * size, items, count * size);
    if (layout->is_swapped)
        reverse_bytes(items, count, size);
    layout->type->convert(items, count, run);
    for (int64_t i = 0; i < count; i++) {
        if (table->type == PC_F32)
            ((float *)table->values)[target + i * stride] = (float)run[i];
        else
            ((double *)table->values)[target + i * stride] = run[i];
    }
}

static int64_t run_length(int64_t remaining)
{
    return remaining < RUN_ITEMS ? remaining : RUN_ITEMS;
}

static void read_row_major(struct table *table, int64_t first_row)
{
    int64_t count = table->rows * table->columns;
    for (int64_t done = 0; done < count; done += RUN_ITEMS) {
        read_run(table, first_row * table->columns + done, run_length(count - done), done, 1);
        progress_show("reading values", done, count, NAN);
    }
}

/* A band of rows at a time, so that neighbouring columns find its cache lines still there. */
static void read_column_major(struct table *table, int64_t first_row)
{
    const struct npy_layout *layout = table->layout;
    for (int64_t row = 0; row < table->rows; row += RUN_ITEMS) {
        for (int64_t column = 0; column < table->columns; column++)
            read_run(table, column * layout->rows + first_row + row, run_length(table->rows - row),
                     row * table->columns + column, table->columns);
        progress_show("reading rows", row, table->rows, NAN);
    }
}

static void npy_read(struct table *table)
{
    const struct npy_layout *layout = table->layout;
    int64_t first_row = share_start(layout->rows, process_rank());
    table->rows = share_length(layout->rows);
    table->type = layout->type->convert == convert_f4 ? PC_F32 : PC_F64;
    table->values = allocate(table->rows * table->columns,
                             table->type == PC_F32 ? sizeof(float) : sizeof(double));

    bool is_native =
        !layout->is_swapped && (table->type == PC_F32 || layout->type->convert == convert_f8);
    int64_t row_bytes = table->columns * layout->type->bytes;
    if (layout->is_column_major)
        read_column_major(table, first_row);
    else if (!is_native)
        read_row_major(table, first_row);
    else
        file_read(table->file, layout->data_start + first_row * row_bytes, table->values,
                  table->rows * row_bytes);
    table_pick_columns(table);
}

bool npy_open(struct table *table)
{
    if (!file_starts_with(table->file, MAGIC))
        return false;
    struct npy_layout *layout = allocate(1, sizeof *layout);
    const char *description = read_description(table, layout);
    parse_type(table, value_of(table, description, "descr"), layout);
    parse_shape(table, value_of(table, description, "shape"), layout);
    layout->is_column_major = *value_of(table, description, "fortran_order") == 'T';
    check_size(table, layout);
    if (layout->rows == 0)
        fail("%s has no rows", table->file->path);
    table->layout = layout;
    table->read = npy_read;
    return true;
}
