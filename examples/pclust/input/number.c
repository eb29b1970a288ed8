#include "input/number.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { MOST_EXACT_DIGITS = 19, MOST_EXACT_POWER = 22, MOST_EXPONENT_DIGITS = 4 };

static const double powers_of_ten[MOST_EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* A number as digits x 10^exponent. With too many digits those wrap around, and mean nothing. */
struct decimal {
    uint64_t digits;
    int64_t digit_count;
    int64_t exponent;
    bool is_foreign; /* has a comma or a D, which strtod does not know */
};

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static const char *skip_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

/* Appends the digits at `*cursor` to `*value`, and returns how many there were. */
static int64_t take_digits(const char **cursor, uint64_t *value)
{
    const char *start = *cursor;
    const char *end = start;
    uint64_t sum = *value;
    for (; is_digit(*end); end++)
        sum = sum * 10 + (uint64_t)(*end - '0');
    *value = sum;
    *cursor = end;
    return end - start;
}

/* Returns whether `text`, which follows the digits, is nothing or a whole exponent. */
static bool take_exponent(const char *text, struct decimal *decimal)
{
    if (*text == '\0')
        return true;
    if (*text == 'd' || *text == 'D')
        decimal->is_foreign = true;
    else if (*text != 'e' && *text != 'E')
        return false;
    const char *cursor = skip_sign(text + 1);
    uint64_t exponent = 0;
    int64_t count = take_digits(&cursor, &exponent);
    if (count == 0 || count > MOST_EXPONENT_DIGITS || *cursor != '\0')
        return false;
    decimal->exponent += text[1] == '-' ? -(int64_t)exponent : (int64_t)exponent;
    return true;
}

/* If the digits and the power are both exact as doubles, one operation rounds correctly
 * (Clinger, 1990). That covers most files, and is several times as fast as strtod. */
static bool convert_short(const struct decimal *decimal, double *magnitude)
{
    if (FLT_EVAL_METHOD != 0 || decimal->digit_count > MOST_EXACT_DIGITS ||
        decimal->digits > UINT64_C(1) << DBL_MANT_DIG ||
        llabs(decimal->exponent) > MOST_EXACT_POWER)
        return false;
    double power = powers_of_ten[llabs(decimal->exponent)];
    double digits = (double)decimal->digits;
    *magnitude = decimal->exponent < 0 ? digits / power : digits * power;
    return true;
}

static double convert_foreign(const char *text)
{
    char *copy = text_copy(text);
    for (char *odd = strpbrk(copy, ",dD"); odd; odd = strpbrk(odd, ",dD"))
        *odd = *odd == ',' ? '.' : 'e';
    double value = strtod(copy, NULL);
    release(copy);
    return value;
}

static bool parse_infinity_or_nan(const char *text, struct number *number)
{
    char *end = NULL;
    number->value = strtod(text, &end);
    return end != text && *end == '\0';
}

bool number_parse(const char *text, struct number *number)
{
    *number = (struct number){0};
    struct decimal decimal = {0};
    const char *first = skip_sign(text);
    const char *cursor = first;
    decimal.digit_count = take_digits(&cursor, &decimal.digits);
    if (*cursor == '.' || (*cursor == ',' && is_digit(cursor[1]))) {
        number->mark = *cursor++;
        int64_t decimals = take_digits(&cursor, &decimal.digits);
        number->may_be_grouped = decimals == 3 && *cursor == '\0' && decimal.digit_count <= 6 &&
                                 is_digit(*first) && *first != '0';
        decimal.is_foreign = number->mark == ',';
        decimal.digit_count += decimals;
        decimal.exponent = -decimals;
    }
    if (decimal.digit_count == 0)
        return parse_infinity_or_nan(text, number);
    if (!take_exponent(cursor, &decimal))
        return false;

    if (convert_short(&decimal, &number->value))
        number->value = *text == '-' ? -number->value : number->value;
    else
        number->value = decimal.is_foreign ? convert_foreign(text) : strtod(text, NULL);
    return true;
}
