/* The kernels under test: every level that runs here, and plain C in the shapes of AVX-512. */
#ifndef TESTS_LEVELS_H
#define TESTS_LEVELS_H

#include "kernels/kernels.h"

struct levels {
    int count;
    pc_kernels kernels[PC_LEVEL_COUNT + 1];
    const char *names[PC_LEVEL_COUNT + 1];
};

struct levels levels_here(void);

#endif
