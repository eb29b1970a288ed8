/* Numbers as programs and people write them: 1.5, -2e3, 1,5, 1.0D+03, inf, nan. */
#ifndef DRIVER_NUMBER_H
#define DRIVER_NUMBER_H

#include <stdbool.h>

struct number {
    double value;
    char mark;           /* '.', ',' or 0 */
    bool may_be_grouped; /* as in 1,234, where the mark may set off thousands */
};

/* Returns whether all of `text` is a number. The value is correctly rounded. */
bool number_parse(const char *text, struct number *number);

#endif
