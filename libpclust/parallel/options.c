#include "parallel/options.h"

#include "parallel/exchange.h"

enum { FIELD_BYTES = 8, LARGEST_STRUCT = 4096 };

_Static_assert(sizeof(void *) == FIELD_BYTES, "options structs assume 64-bit pointers");

void pc_options_init(const pc_options_table *table, void *options, size_t size)
{
    if (options == NULL || size < FIELD_BYTES)
        return;
    memset(options, 0, size);
    memcpy(options, table->defaults, size < table->size ? size : table->size);
    const uint64_t stated_size = size;
    memcpy(options, &stated_size, sizeof stated_size);
}

static void copy_known_fields(pc_job *job, const pc_options_table *table,
                              const unsigned char *given, void *options)
{
    uint64_t size;
    memcpy(&size, given, sizeof size);
    if (size < FIELD_BYTES || size > LARGEST_STRUCT || size % FIELD_BYTES != 0)
        pc_fail(job, PC_ERROR_ARGUMENT,
                "the options' size is %" PRIu64 " on rank %d; start from pc_%s_defaults()", size,
                job->rank, table->name);
    for (size_t byte = table->size; byte < size; byte++)
        if (given[byte] != 0)
            pc_fail(job, PC_ERROR_ARGUMENT,
                    "an option at byte %zu is set, but libpclust %s does not know it", byte,
                    pc_version());
    memcpy(options, given, size < table->size ? size : table->size);
}

/* Returns the bits that all ranks must share. */
static int64_t check_field(pc_job *job, const pc_field *field, const char *options)
{
    int64_t bits;
    memcpy(&bits, options + field->offset, sizeof bits);
    const double real = pc_from_bits((uint64_t)bits);
    if (field->kind == PC_FIELD_POINTER)
        return 0;
    if (field->kind == PC_FIELD_OPTIONAL_REAL && isnan(real))
        return -1;
    const double value = field->kind == PC_FIELD_INTEGER ? (double)bits : real;
    if (field->kind != PC_FIELD_SEED && !(value >= field->least && value <= field->most))
        pc_fail(job, PC_ERROR_ARGUMENT, "the option %s is %.12g, but must be at %s %.12g",
                field->name, value, value > field->most ? "most" : "least",
                value > field->most ? field->most : field->least);
    return bits;
}

void pc_options_load(pc_job *job, const pc_options_table *table, const void *given, void *options)
{
    memcpy(options, table->defaults, table->size);
    if (given != NULL)
        copy_known_fields(job, table, given, options);

    int64_t *values = pc_alloc(job, table->field_count, sizeof *values);
    for (int64_t i = 0; i < table->field_count; i++)
        values[i] = check_field(job, &table->fields[i], options);
    const int64_t differing = pc_first_difference(job, values, table->field_count);
    if (differing >= 0)
        pc_fail(job, PC_ERROR_ARGUMENT, "the ranks disagree on the option %s",
                table->fields[differing].name);
    pc_free(job, values);
}
