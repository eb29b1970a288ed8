#ifndef DRIVER_SUGGEST_H
#define DRIVER_SUGGEST_H

/* Returns "; did you mean PREFIX+NAME?" for the name that `typed` resembles most, or "" if it
 * resembles none. The list ends with NULL. */
const char *suggest(const char *typed, const char *prefix, const char *const *names);

#endif
