#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_THRESHOLD = 4 << 20 };

/* Precedes each allocation, and links them all in a ring. */
struct block {
    _Alignas(max_align_t) struct block *previous;
    struct block *next;
};

static struct block ring = {&ring, &ring};

static _Noreturn void fail_for_memory(double bytes)
{
    fail("rank %d is out of memory: it needs %.0f bytes more", process_rank(), bytes);
}

static size_t block_bytes(int64_t count, size_t item_bytes)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > SIZE_MAX / 2)
        fail_for_memory((double)count * (double)item_bytes);
    return sizeof(struct block) + bytes;
}

/* Faults on small pages would take longer than reading a cached file into them. */
static void advise_huge_pages(char *start, size_t bytes)
{
    size_t lead = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise(start - lead, lead + bytes, MADV_HUGEPAGE);
}

/* Makes the ring lead to a block that is new or has moved, and returns its items. */
static void *adopt(struct block *block, size_t bytes)
{
    if (bytes >= HUGE_PAGE_THRESHOLD)
        advise_huge_pages((char *)block, bytes);
    block->previous->next = block;
    block->next->previous = block;
    return block + 1;
}

void *allocate(int64_t count, size_t item_bytes)
{
    size_t bytes = block_bytes(count, item_bytes);
    struct block *block = calloc(1, bytes);
    if (!block)
        fail_for_memory((double)bytes);
    *block = (struct block){&ring, ring.next};
    return adopt(block, bytes);
}

void *reserve(void *items, int64_t *capacity, int64_t count, size_t item_bytes)
{
    if (items && count <= *capacity)
        return items;
    *capacity = count + count / 2;
    if (!items)
        return allocate(*capacity, item_bytes);
    size_t bytes = block_bytes(*capacity, item_bytes);
    struct block *block = realloc((struct block *)items - 1, bytes);
    if (!block)
        fail_for_memory((double)bytes);
    return adopt(block, bytes);
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int bytes = vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = allocate(bytes, 1);
    va_start(arguments, format);
    (void)vsnprintf(text, (size_t)bytes, format, arguments);
    va_end(arguments);
    return text;
}

char *text_copy(const char *text)
{
    size_t bytes = strlen(text) + 1;
    return memcpy(allocate(1, bytes), text, bytes);
}

void release(void *items)
{
    if (!items)
        return;
    struct block *block = (struct block *)items - 1;
    block->previous->next = block->next;
    block->next->previous = block->previous;
    free(block);
}

void release_all(void)
{
    struct block *block = ring.next;
    while (block != &ring) {
        struct block *next = block->next;
        free(block);
        block = next;
    }
    ring = (struct block){&ring, &ring};
}
