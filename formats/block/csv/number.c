#include "formats/block/csv/number.h"

#include "model/blocks/blocks.h"
#include "support/text/lines.h"

#include <stdio.h>

enum { EXACT_POWERS = 22, LARGEST_EXPONENT = 100000 };

static const double powers[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Gives how many digits it passed; `dropped` counts those that no longer fit. */
static inline size_t take_digits(const char **at, const char *end, uint64_t *value,
                                 size_t *dropped) {
    const char *start = *at, *next = start;
    uint64_t sum = *value;
    for (; next < end && pk_is_digit(*next); next++) {
        unsigned digit = (unsigned)(*next - '0');
        if (PK_UNLIKELY(sum >= UINT64_MAX / 10) && (*dropped || sum > (UINT64_MAX - digit) / 10))
            ++*dropped;
        else
            sum = sum * 10 + digit;
    }
    *value = sum;
    *at = next;
    return (size_t)(next - start);
}

/* Nearly every number is shaped like 1.234567e-01, and this reads it without a branch to miss. */
static inline bool parse_as_printed(struct pk_span text, struct pk_csv_number *number) {
    static const uint8_t places[] = {0, 2, 3, 4, 5, 6, 7};
    const uint8_t *at = (const uint8_t *)text.data;
    if (text.size != PK_CSV_PRINTED_SIZE || at[1] != '.' || at[8] != 'e')
        return false;
    uint32_t digits = 0, tens = at[10] - (uint32_t)'0', ones = at[11] - (uint32_t)'0';
    uint32_t largest = PK_MAX(tens, ones);
    for (size_t i = 0; i < PK_COUNT_OF(places); i++) {
        uint32_t digit = at[places[i]] - (uint32_t)'0';
        largest = PK_MAX(largest, digit);
        digits = digits * 10 + digit;
    }
    int sign = ',' - at[9]; /* it lies between '+' and '-' */
    if (largest > 9 || sign * sign != 1)
        return false;
    *number = (struct pk_csv_number){
        digits, sign * (int)(tens * 10 + ones) - (PK_CSV_USUAL_DIGITS - 1), '.'};
    return true;
}

static bool parse_ungrouped(struct pk_span text, struct pk_csv_number *number) {
    const char *at = text.data, *end = at + text.size;
    at += at < end && *at == '+';
    *number = (struct pk_csv_number){0};
    size_t dropped = 0, after = 0, before = take_digits(&at, end, &number->digits, &dropped);
    number->bare = at == end;
    if (at < end && (*at == '.' || *at == ',')) {
        bool could_lead = number->digits && before <= 3;
        number->mark = *at++;
        after = take_digits(&at, end, &number->digits, &dropped);
        number->maybe_thousands = could_lead && after == 3 && at == end;
    }
    if (before + after == 0 || before + after > LARGEST_EXPONENT)
        return false;
    number->exponent = (int)dropped - (int)after;
    if (at < end && (*at | 0x20) == 'e') {
        bool negative = ++at < end && *at == '-';
        at += at < end && (*at == '-' || *at == '+');
        uint64_t exponent = 0;
        dropped = 0;
        if (!take_digits(&at, end, &exponent, &dropped))
            return false;
        int size = (int)PK_MIN(exponent, (uint64_t)2 * LARGEST_EXPONENT);
        number->exponent += negative ? -size : size;
    }
    return at == end;
}

static size_t leading_digits(struct pk_span text) {
    size_t count = 0;
    while (count < text.size && pk_is_digit(text.data[count]))
        count++;
    return count;
}

/* A number such as 1,234.5 or 1 234 567, whose digits are grouped by `separator`. */
static bool parse_grouped(struct pk_span text, const char *separator,
                          struct pk_csv_number *number) {
    char plain[64];
    size_t size = leading_digits(text), group_size = strlen(separator) + 3;
    if (!size || size > 3 || text.data[0] == '0' || text.size > sizeof plain)
        return false;
    memcpy(plain, text.data, size);
    for (text = pk_span_from(text, size); pk_span_starts_with(text, separator); size += 3) {
        if (leading_digits(pk_span_from(text, strlen(separator))) != 3)
            return false;
        memcpy(plain + size, text.data + strlen(separator), 3);
        text = pk_span_from(text, group_size);
    }
    memcpy(plain + size, text.data, text.size);
    if (!parse_ungrouped((struct pk_span){plain, size + text.size}, number))
        return false;
    /* A point or a comma that groups digits shows that the other one is the decimal mark. */
    if (*separator == ',' || *separator == '.')
        number->mark = *separator == ',' ? '.' : ',';
    return true;
}

bool pk_csv_parse_number(struct pk_span text, struct pk_csv_number *number) {
    /* The last two are the no-break spaces of French and other locales. */
    static const char *const separators[] = {",", ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf"};
    if (parse_as_printed(text, number) || parse_ungrouped(text, number))
        return true;
    for (size_t i = 0; i < PK_COUNT_OF(separators); i++)
        if (parse_grouped(text, separators[i], number))
            return true;
    return false;
}

bool pk_csv_number_is_whole(const struct pk_csv_number *number, uint64_t *whole) {
    uint64_t value = number->digits;
    for (int exponent = number->exponent; value && exponent < 0; exponent++, value /= 10)
        if (value % 10)
            return false;
    for (int exponent = number->exponent; value && exponent > 0; exponent--)
        if (__builtin_mul_overflow(value, 10, &value))
            return false;
    *whole = pk_known_count(value);
    return true;
}

double pk_csv_number_value(const struct pk_csv_number *number) {
    uint64_t digits = number->digits;
    int exponent = number->exponent;
    for (; digits >= (uint64_t)powers[PK_CSV_ALL_DIGITS]; exponent++)
        digits =
            digits / 10 + (digits < (uint64_t)powers[PK_CSV_ALL_DIGITS + 1] && digits % 10 >= 5);
    /* Both operands are exact as doubles, so one operation gives the correctly rounded result. */
    if (exponent <= 0 && exponent >= -EXACT_POWERS)
        return (double)(int64_t)digits / powers[-exponent];
    if (exponent > 0 && exponent <= EXACT_POWERS)
        return (double)(int64_t)digits * powers[exponent];
    char text[48];
    snprintf(text, sizeof text, "%llue%d", (unsigned long long)digits, exponent);
    return strtod(text, NULL);
}

/* These give `count` digits, the first of which has the weight 10^*exponent. */
static uint64_t digits_of_extreme(double value, int count, int *exponent) {
    char text[48];
    snprintf(text, sizeof text, "%.*e", count - 1, value);
    uint64_t digits = 0;
    const char *at = text;
    for (; *at != 'e'; at++)
        if (pk_is_digit(*at))
            digits = digits * 10 + (uint64_t)(*at - '0');
    *exponent = (int)strtol(at + 1, NULL, 10);
    return digits;
}

/* Two roundings are exact enough for 15 digits. */
static inline double shifted(double value, int places) {
    if (PK_UNLIKELY(places < 0))
        return value / powers[-places];
    int first = PK_MIN(places, EXACT_POWERS);
    return value * powers[first] * powers[places - first];
}

static uint64_t digits_of(double value, int count, int *exponent) {
    if (value < 1e-28 || value > 1e27)
        return digits_of_extreme(value, count, exponent);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    /* 1233 / 4096 is log10(2). The estimate is right or one too low. */
    int estimate = (((int)(bits >> 52) - 1023) * 1233 + 4096 * 64) / 4096 - 64;
    double candidates[] = {shifted(value, count - 1 - estimate) + 0.5,
                           shifted(value, count - 2 - estimate) + 0.5};
    bool was_low = candidates[0] >= powers[count];
    *exponent = estimate + was_low;
    return (uint64_t)(int64_t)candidates[was_low];
}

static inline void put_pair(char *to, unsigned pair) {
    to[0] = (char)('0' + pair / 10);
    to[1] = (char)('0' + pair % 10);
}

void pk_csv_put_frequency(struct pk_sink *out, double value, int count) {
    enum { EXTRA_DIGITS = PK_CSV_ALL_DIGITS - PK_CSV_USUAL_DIGITS };
    const uint64_t extra_scale = (uint64_t)powers[EXTRA_DIGITS];
    int exponent = 0;
    uint64_t digits = value > 0 ? digits_of(value, count, &exponent) : 0;
    digits *= (uint64_t)(int64_t)powers[PK_CSV_ALL_DIGITS - count];
    unsigned usual = (unsigned)(digits / extra_scale), extra = (unsigned)(digits % extra_scale);
    char *to = pk_sink_claim(out, 1 + PK_CSV_USUAL_DIGITS);
    to[0] = (char)('0' + usual / 1000000);
    to[1] = '.';
    put_pair(to + 2, usual / 10000 % 100);
    put_pair(to + 4, usual / 100 % 100);
    put_pair(to + 6, usual % 100);
    for (unsigned weight = (unsigned)extra_scale / 10; extra; extra %= weight, weight /= 10)
        pk_put_char(out, (char)('0' + extra / weight));
    unsigned size = (unsigned)abs(exponent), hundreds = size >= 100;
    to = pk_sink_claim(out, 4 + hundreds);
    to[0] = 'e';
    to[1] = "+-"[exponent < 0];
    to[2] = (char)('0' + size / 100);
    put_pair(to + 2 + hundreds, size % 100);
}
