#include "shared/levels.h"

#include "parallel/machine.h"

#define PC_LEVEL wide
#define PC_PRIMITIVES "kernels/plain.h"
#define PC_VECTOR_BYTES 64

/* NOLINTBEGIN(bugprone-suspicious-include): templates are meant to be compiled again */
#include "kernels/byte_template.c"
#include "kernels/distance_template.c"
#include "kernels/filter_template.c"
#include "kernels/row_template.c"
/* NOLINTEND(bugprone-suspicious-include) */

struct levels levels_here(void)
{
    struct levels levels = {1, {*pc_kernels_at(PC_LEVEL_PLAIN)}, {"wide"}};
    levels.kernels[0].byte = &pc_byte_kernels_wide;
    levels.kernels[0].distance = &pc_distance_kernels_wide;
    levels.kernels[0].filter = &pc_filter_kernels_wide;
    levels.kernels[0].row = &pc_row_kernels_wide;
    for (int level = 0; level < PC_LEVEL_COUNT; level++) {
        if (!pc_level_is_supported(level))
            continue;
        levels.kernels[levels.count] = *pc_kernels_at(level);
        levels.names[levels.count++] = pc_level_name(level);
    }
    return levels;
}
