#include "output/newick.h"

#include <inttypes.h>
#include <string.h>

#include "base/exchange.h"
#include "base/memory.h"
#include "output/folder.h"

enum { NUMBER_SIZE = 32, HEIGHT = 2 };

struct writer {
    int64_t leaves;
    double (*table)[4];
    int64_t *rows;      /* of the leaves */
    const char **names; /* of all rows, or NULL */
    char *text;
    int64_t length;
    int64_t capacity;
};

static void append(struct writer *writer, const char *text, size_t length)
{
    writer->text =
        reserve(writer->text, &writer->capacity, writer->length + (int64_t)length + 1, 1);
    memcpy(writer->text + writer->length, text, length);
    writer->length += (int64_t)length;
    writer->text[writer->length] = '\0';
}

/* Always in quotes, since readers turn a bare underscore into a blank. */
static void append_name(struct writer *writer, const char *name)
{
    append(writer, "'", 1);
    for (; *name != '\0'; name++) {
        append(writer, name, 1);
        if (*name == '\'')
            append(writer, name, 1);
    }
    append(writer, "'", 1);
}

static void append_leaf(struct writer *writer, int64_t leaf)
{
    char number[NUMBER_SIZE];
    if (writer->names)
        append_name(writer, writer->names[writer->rows[leaf]]);
    else
        append(writer, number,
               (size_t)snprintf(number, sizeof number, "%" PRId64, writer->rows[leaf]));
}

static void append_branch(struct writer *writer, const double *merge, int side)
{
    int64_t child = (int64_t)merge[side];
    double below = child < writer->leaves ? 0 : writer->table[child - writer->leaves][HEIGHT];
    double length = merge[HEIGHT] == below ? 0 : merge[HEIGHT] - below; /* both may be infinite */
    char number[NUMBER_SIZE];
    append(writer, number, (size_t)snprintf(number, sizeof number, ":%.17g", length));
}

/* A tree can be as deep as it has leaves, so the path from the root is kept in an array. */
static void append_tree(struct writer *writer)
{
    struct step {
        int64_t node;
        int finished; /* children */
    } *path = allocate(writer->leaves, sizeof *path);
    path[0].node = 2 * writer->leaves - 2;
    for (int64_t depth = 0; depth >= 0;) {
        struct step *step = &path[depth];
        if (step->node < writer->leaves) {
            append_leaf(writer, step->node);
            depth--;
            continue;
        }
        const double *merge = writer->table[step->node - writer->leaves];
        if (step->finished > 0)
            append_branch(writer, merge, step->finished - 1);
        append(writer, &"(,)"[step->finished], 1);
        if (step->finished == 2)
            depth--;
        else
            path[++depth] = (struct step){(int64_t)merge[step->finished++], 0};
    }
    append(writer, ";\n", 2);
    release(path);
}

static const char **gather_names(const struct input *input)
{
    struct writer own = {0};
    for (int64_t row = 0; row < input->table->rows; row++)
        append(&own, input->names[row], strlen(input->names[row]) + 1);
    const char *text = gather_to_all(own.text, own.length, 1);
    const char **names = allocate(input->table->total_rows, sizeof *names);
    for (int64_t row = 0; row < input->table->total_rows; row++) {
        names[row] = text;
        text += strlen(text) + 1;
    }
    return names;
}

void newick_write(const char *file, const pc_result *tree, const struct input *input)
{
    if (!folder_is_wanted())
        return;
    bool writes = process_rank() == 0;
    struct writer writer = {.leaves = writes ? pc_result_leaves(tree) : 0};
    int64_t merges = writes ? pc_result_merges(tree) : 0;
    writer.table = allocate(merges, sizeof *writer.table);
    writer.rows = allocate(writer.leaves, sizeof *writer.rows);
    writer.names = input->names ? gather_names(input) : NULL;
    REQUIRE(pc_hierarchy_table(tree, 0, merges, (double *)writer.table));
    REQUIRE(pc_hierarchy_leaf_ids(tree, 0, writer.leaves, writer.rows));
    if (writes)
        append_tree(&writer);
    folder_write_text(file, writer.text);
}
