#include "report/overlap/value_order.h"

enum { LEFT_TO_INSERTION = 16 };

struct stretch {
    size_t begin, end;
};

static void swap(struct pk_value *a, struct pk_value *b) {
    struct pk_value held = *a;
    *a = *b;
    *b = held;
}

static struct pk_value *median(struct pk_value *a, struct pk_value *b, struct pk_value *c) {
    struct pk_value *low = a->value < b->value ? a : b, *high = low == a ? b : a;
    return high->value < c->value ? high : low->value < c->value ? c : low;
}

/* Hoare's partition, about a median of three that is parked in the first place. */
static size_t partition(struct pk_value *values, struct stretch stretch) {
    size_t left = stretch.begin, right = stretch.end;
    swap(&values[left],
         median(&values[left + 1], &values[left + (right - left) / 2], &values[right - 1]));
    for (uint64_t pivot = values[left].value;;) {
        while (values[++left].value < pivot)
            continue;
        while (values[--right].value > pivot)
            continue;
        if (left >= right)
            return left;
        swap(&values[left], &values[right]);
    }
}

size_t pk_site_by_value(const struct pk_site *site, struct pk_value values[PK_MAX_SITE_VALUES]) {
    size_t count = pk_site_ranked(site, values), waiting = 0;
    struct stretch stretches[PK_MAX_SITE_VALUES];
    for (stretches[waiting++] = (struct stretch){0, count}; waiting;) {
        struct stretch stretch = stretches[--waiting];
        if (stretch.end - stretch.begin <= LEFT_TO_INSERTION)
            continue;
        size_t cut = partition(values, stretch);
        stretches[waiting++] = (struct stretch){stretch.begin, cut};
        stretches[waiting++] = (struct stretch){cut, stretch.end};
    }
    for (size_t i = 1; i < count; i++)
        for (size_t at = i; at && values[at].value < values[at - 1].value; at--)
            swap(&values[at], &values[at - 1]);
    return count;
}
