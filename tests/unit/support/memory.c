/* The tests' memory, and a watch on the library's: the linker sends its calls through here. */
#include <errno.h>
#include <stdlib.h>

#include "support/memory.h"

static _Atomic int64_t blocks;
static _Atomic int64_t allocation_countdown = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __real_posix_memalign(void **block, size_t alignment, size_t size);
int __wrap_posix_memalign(void **block, size_t alignment, size_t size);
void __real_free(void *block);
void __wrap_free(void *block);

int __wrap_posix_memalign(void **block, size_t alignment, size_t size)
{
    if (allocation_countdown >= 0 && allocation_countdown-- == 0)
        return ENOMEM;
    const int status = __real_posix_memalign(block, alignment, size);
    blocks += status == 0;
    return status;
}

void __wrap_free(void *block)
{
    blocks -= block != NULL;
    __real_free(block);
}

static void free_unwatched(void *block)
{
    __real_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

int64_t live_blocks(void)
{
    return blocks;
}

int64_t set_allocation_countdown(int64_t countdown)
{
    return atomic_exchange(&allocation_countdown, countdown);
}

union header {
    union header *older;
    max_align_t alignment;
};

static union header *newest;

void *test_alloc(int64_t count, size_t size)
{
    union header *header = calloc(1, sizeof *header + (size_t)count * size);
    if (header == NULL)
        abort();
    header->older = newest;
    newest = header;
    return header + 1;
}

void *test_copy(const void *items, int64_t count, size_t size)
{
    void *copy = test_alloc(count, size);
    pc_copy(copy, items, count, size);
    return copy;
}

void free_test_memory(void)
{
    while (newest != NULL) {
        union header *older = newest->older;
        free_unwatched(newest);
        newest = older;
    }
}
