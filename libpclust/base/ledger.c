#include "base/ledger.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, PAGE = 4096, HUGE_PAGE = 2 << 20 };

_Static_assert(sizeof(pc_link) <= CACHE_LINE, "a link must fit before its block");

void pc_ledger_init(pc_link *ledger)
{
    ledger->previous = ledger;
    ledger->next = ledger;
}

void pc_ledger_insert(pc_link *ledger, pc_link *link)
{
    link->previous = ledger;
    link->next = ledger->next;
    ledger->next->previous = link;
    ledger->next = link;
}

void pc_ledger_remove(pc_link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
}

void pc_ledger_move(pc_link *ledger, pc_link *from)
{
    while (from->next != from) {
        pc_link *link = from->next;
        pc_ledger_remove(link);
        pc_ledger_insert(ledger, link);
    }
}

pc_link *pc_block_allocate(int64_t bytes)
{
    /* Faulting in small pages can cost more than the arithmetic on them. */
    const bool large = bytes >= HUGE_PAGE;
    const int64_t alignment = large ? HUGE_PAGE : CACHE_LINE;
    const int64_t size = pc_round_up(CACHE_LINE + bytes, large ? PAGE : CACHE_LINE);
    void *block = NULL;
    if (posix_memalign(&block, (size_t)alignment, (size_t)size) != 0)
        return NULL;
    if (large)
        madvise(block, (size_t)size, MADV_HUGEPAGE);
    pc_link *link = block;
    link->bytes = bytes;
    return link;
}

void pc_block_free(pc_link *link)
{
    free(link);
}

void *pc_block_data(pc_link *link)
{
    return (char *)link + CACHE_LINE;
}

pc_link *pc_block_link(const void *data)
{
    return (pc_link *)((char *)data - CACHE_LINE);
}

void pc_ledger_clear(pc_link *ledger)
{
    for (pc_link *link = ledger->next; link != ledger;) {
        pc_link *next = link->next;
        pc_block_free(link);
        link = next;
    }
    pc_ledger_init(ledger);
}

void pc_ledger_free(void *data)
{
    if (data == NULL)
        return;
    pc_link *link = pc_block_link(data);
    pc_ledger_clear(link);
    pc_block_free(link);
}
