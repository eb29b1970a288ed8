#include "neighbors/answers.h"

enum { SMALLEST_BLOCK = 1 << 10, LARGEST_BLOCK = 1 << 19 };

struct block {
    struct block *older;
    pc_entry entries[];
};

/* Lists are cut from blocks, which are freed together. */
struct pc_arena {
    struct block *block;
    int64_t size;
    int64_t used;
    char padding[40]; /* to a cache line */
};

static pc_entry *take_room(pc_job *job, struct pc_arena *arena, int64_t count)
{
    if (arena->used + count > arena->size) {
        const int64_t size =
            pc_max(count, pc_min(pc_max(4 * arena->size, SMALLEST_BLOCK), LARGEST_BLOCK));
        struct block *block = pc_alloc(job, size + 1, sizeof(pc_entry));
        block->older = arena->block;
        *arena = (struct pc_arena){.block = block, .size = size};
    }
    arena->used += count;
    return arena->block->entries + arena->used - count;
}

pc_answers *pc_answers_create(pc_job *job, pc_request request, int64_t count)
{
    const pc_answers answers = {job,
                                request,
                                count,
                                pc_alloc_zero(job, count, sizeof(pc_found)),
                                pc_alloc_zero(job, count, sizeof(int32_t)),
                                pc_alloc_zero(job, job->threads, sizeof(struct pc_arena))};
    return pc_duplicate(job, &answers, 1, sizeof answers);
}

void pc_answers_free(pc_answers *answers)
{
    pc_job *job = answers->job;
    for (int worker = 0; worker < job->threads; worker++) {
        for (struct block *block = answers->arenas[worker].block, *older; block != NULL;
             block = older) {
            older = block->older;
            pc_free(job, block);
        }
    }
    pc_free(job, answers->rows);
    pc_free(job, answers->capacities);
    pc_free(job, answers->arenas);
    pc_free(job, answers);
}

/* From the back, so that it needs no other room. Entries past `kept` are dropped. */
static void merge(pc_found *list, pc_found more, int64_t kept)
{
    int64_t old = list->count;
    for (int64_t place = old + more.count - 1; more.count > 0; place--) {
        const bool take_old =
            old > 0 && pc_before(more.entries[more.count - 1], list->entries[old - 1]);
        const pc_entry entry = take_old ? list->entries[--old] : more.entries[--more.count];
        if (place < kept)
            list->entries[place] = entry;
    }
    list->count = kept;
}

static void take(void *context, int worker, int64_t row, pc_found found)
{
    pc_answers *answers = context;
    pc_found *list = &answers->rows[row];
    if (answers->request.count_only || found.count == 0) {
        list->count += found.count;
        return;
    }
    const int64_t limit = answers->request.k > 0 ? answers->request.k : INT64_MAX;
    const int64_t kept = pc_min(list->count + found.count, limit);
    if (kept > answers->capacities[row]) {
        const int64_t capacity = pc_max(kept, pc_min(2 * list->count, limit));
        pc_entry *entries = take_room(answers->job, &answers->arenas[worker], capacity);
        pc_copy(entries, list->entries, list->count, sizeof *entries);
        list->entries = entries;
        answers->capacities[row] = (int32_t)pc_min(capacity, INT32_MAX);
    }
    if (list->count == 0) {
        pc_copy(list->entries, found.entries, kept, sizeof *found.entries);
        list->count = kept;
    } else {
        merge(list, found, kept);
    }
}

pc_sink pc_answers_sink(pc_answers *answers)
{
    return (pc_sink){take, NULL, answers};
}
