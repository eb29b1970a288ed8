/* Commands and their options, as tables that give the parsing, the help and the suggestions. */
#ifndef DRIVER_OPTIONS_H
#define DRIVER_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

/* A list of strings that ends with NULL. */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* One option. Exactly one of the pointers in the middle is set, and receives the value. What it
 * points to beforehand is the default, which the help shows unless it is NaN or out of range. */
struct setting {
    const char *name;
    const char *placeholder; /* stands for the value in the help; NULL for a flag */
    const char *help;

    bool *flag;
    const char **text;
    double *real;
    int64_t *integer;
    int64_t *bytes;  /* a size such as 512M */
    int64_t *choice; /* a place in `choices` */

    const char *const *choices;
    int64_t minimum; /* of an integer */
    bool required;
};

struct setting_group {
    const char *title;
    const struct setting *settings; /* ends with {0} */
};

enum { MOST_GROUPS = 12 };

struct command {
    const char *name;
    const char *purpose;
    const char *operand; /* stands for the one argument that is no option */
    const char *example;
    const char *const *outputs; /* the files that it may write; arrays go without a suffix */
    const struct setting_group *groups[MOST_GROUPS + 1];
    void (*set_defaults)(void); /* may be NULL */
    void (*run)(const char *operand);
};

/* Stores the options and returns the operand, or answers --help and finishes. The arguments start
 * with the command's name. */
const char *options_parse(const struct command *command, int argc, char **argv);

bool option_given(const char *name);

/* Fails if more than one of these options was given. */
void options_exclude(const char *const *names);

/* Returns the place of `text` in `choices`. Otherwise fails, saying that `subject` takes them. */
int64_t option_choose(const char *subject, const char *text, const char *const *choices);

/* Whether all of `text` is a finite number, or a whole one. */
bool parse_real(const char *text, double *value);
bool parse_integer(const char *text, int64_t *value);

/* Returns "a, b or c". */
const char *list_in_words(const char *const *names, const char *conjunction);

#endif
