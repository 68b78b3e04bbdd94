/* Adding values to a site. As in llvm-profdata, equal values pair one to one, so that unknown call
 * targets stay apart. Unlike there, a site is cut to what a file holds only after the last input,
 * since a value that is cold in each run can be the hottest of the sum. */
#include "model/profile.h"

enum { INSERTION_UP_TO = 16, FEW_VALUES = 16 };

static int by_value(const void *left, const void *right) {
    const struct pk_value *a = left, *b = right;
    return a->value != b->value ? PK_COMPARE(a->value, b->value) : PK_COMPARE(b->count, a->count);
}

static int by_count(const void *left, const void *right) {
    const struct pk_value *a = left, *b = right;
    return a->count != b->count ? PK_COMPARE(b->count, a->count) : PK_COMPARE(a->value, b->value);
}

/* With `stable`, equal values keep their order; a long list is not that exact in LLVM either. */
static inline void sort_by_value(struct pk_value *values, size_t count, bool stable) {
    for (size_t i = 1; i < count; i++) {
        if (values[i - 1].value < values[i].value)
            continue;
        struct pk_value item = values[i];
        size_t place = i;
        for (; place > 0 && (stable ? values[place - 1].value > item.value
                                    : by_value(&values[place - 1], &item) > 0);
             place--)
            values[place] = values[place - 1];
        values[place] = item;
        if (i - place > INSERTION_UP_TO) {
            qsort(values, count, sizeof *values, by_value);
            return;
        }
    }
}

void pk_values_sort(struct pk_value *values, size_t count) {
    sort_by_value(values, count, false);
}

void pk_site_fold(struct pk_site *site, bool unknown_too) {
    pk_values_sort(site->values, site->count);
    uint32_t kept = 0;
    for (size_t i = 0; i < site->count; i++) {
        struct pk_value *last = kept ? &site->values[kept - 1] : NULL;
        if (last && (last->value || unknown_too) && last->value == site->values[i].value)
            last->count = pk_saturating_add(last->count, site->values[i].count);
        else
            site->values[kept++] = site->values[i];
    }
    site->count = kept;
}

size_t pk_site_ranked(const struct pk_site *site, struct pk_value ranked[PK_MAX_SITE_VALUES]) {
    size_t count = 0;
    for (size_t i = 0; i < site->count; i++) {
        size_t place = count;
        count += count < PK_MAX_SITE_VALUES;
        for (; place > 0 && ranked[place - 1].count < site->values[i].count; place--)
            if (place < count)
                ranked[place] = ranked[place - 1];
        if (place < count)
            ranked[place] = site->values[i];
    }
    return count;
}

size_t pk_site_cut(struct pk_site *site, size_t limit) {
    if (site->count <= limit)
        return 0;
    size_t dropped = site->count - limit;
    qsort(site->values, site->count, sizeof *site->values, by_count);
    site->count = (uint32_t)limit;
    return dropped;
}

static bool make_room(struct pk_arena *arena, struct pk_site *site, size_t total) {
    if (total <= site->capacity)
        return true;
    size_t capacity = PK_MAX(total, 2 * (size_t)site->capacity);
    struct pk_value *values =
        capacity <= UINT32_MAX ? pk_arena_allocate(arena, capacity, sizeof *values) : NULL;
    if (!values)
        return false;
    if (site->count)
        memcpy(values, site->values, site->count * sizeof *values);
    site->values = values;
    site->capacity = (uint32_t)capacity;
    return true;
}

static uint64_t add_weighted(struct pk_record *record, uint64_t sum, uint64_t count,
                             uint64_t weight) {
    if (__builtin_mul_overflow(count, weight, &count) || __builtin_add_overflow(sum, count, &sum)) {
        record->saturated = true;
        return UINT64_MAX;
    }
    return sum;
}

/* The first of `values[low..high)` that is not below `value`. */
static size_t lower_bound(const struct pk_value *values, size_t low, size_t high, uint64_t value) {
    while (high - low > INSERTION_UP_TO) {
        size_t middle = low + (high - low) / 2;
        if (values[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    while (low < high && values[low].value < value)
        low++;
    return low;
}

/* Both lists are ordered by value. Working from the end moves each known value only once. */
static void insert_values(struct pk_site *site, const struct pk_value *added, size_t count) {
    size_t end = site->count;
    site->count += (uint32_t)count;
    while (count--) {
        size_t place = lower_bound(site->values, 0, end, added[count].value);
        memmove(site->values + place + count + 1, site->values + place,
                (end - place) * sizeof *site->values);
        site->values[place + count] = added[count];
        end = place;
    }
}

/* These two add the values that have a partner in the site, which is ordered by value. They leave
 * the others at the start of `values`, weighted and ordered by value, and give their number. */
static size_t pair_many(struct pk_record *record, struct pk_site *site, struct pk_value *values,
                        size_t count, uint64_t weight) {
    sort_by_value(values, count, true);
    size_t at = 0, unpaired = 0;
    for (size_t i = 0; i < count; i++) {
        at = lower_bound(site->values, at, site->count, values[i].value);
        if (at < site->count && site->values[at].value == values[i].value) {
            site->values[at].count =
                add_weighted(record, site->values[at].count, values[i].count, weight);
            at++;
        } else {
            values[unpaired++] = (struct pk_value){
                values[i].value, add_weighted(record, 0, values[i].count, weight)};
        }
    }
    return unpaired;
}

/* The usual site is small. Sorting and searching would spend their time on mispredicted branches,
 * so this compares each value with all, and keeps a bit for each partner that is taken. */
static size_t pair_few(struct pk_record *record, struct pk_site *site, struct pk_value *values,
                       size_t count, uint64_t weight) {
    size_t unpaired = 0;
    uint32_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t equal = 0;
        for (size_t at = site->count; at-- > 0;)
            equal = equal << 1 | (site->values[at].value == values[i].value);
        if (equal &= ~taken) {
            struct pk_value *partner = &site->values[__builtin_ctz(equal)];
            partner->count = add_weighted(record, partner->count, values[i].count, weight);
            taken |= equal & -equal;
        } else {
            values[unpaired++] = (struct pk_value){
                values[i].value, add_weighted(record, 0, values[i].count, weight)};
        }
    }
    sort_by_value(values, unpaired, true);
    return unpaired;
}

/* A site with more values than a file holds is always ordered by value. */
bool pk_site_merge(pk_profile *profile, struct pk_record *record, struct pk_site *site,
                   struct pk_value *values, size_t count, uint64_t weight) {
    if (site->count <= PK_MAX_SITE_VALUES)
        sort_by_value(site->values, site->count, false);
    size_t unpaired = site->count <= FEW_VALUES && count <= FEW_VALUES
                          ? pair_few(record, site, values, count, weight)
                          : pair_many(record, site, values, count, weight);
    if (unpaired) {
        if (!make_room(&profile->site_arena, site, site->count + unpaired))
            return false;
        insert_values(site, values, unpaired);
        if (site->count <= PK_MAX_SITE_VALUES)
            sort_by_value(site->values, site->count, false);
    }
    if (site->count >= 2 * PK_WORKING_SITE_VALUES) {
        profile->counters.values_dropped_early += pk_site_cut(site, PK_WORKING_SITE_VALUES);
        pk_values_sort(site->values, site->count);
    }
    if (site->count > PK_MAX_SITE_VALUES)
        record->overfull = profile->counters.has_overfull = true;
    return true;
}

bool pk_site_add(pk_profile *profile, struct pk_record *record, struct pk_site *site,
                 struct pk_value *values, size_t count, uint64_t weight) {
    if (record->seen)
        return pk_site_merge(profile, record, site, values, count, weight);
    if (!make_room(&profile->site_arena, site, count))
        return false;
    for (size_t i = 0; i < count; i++)
        site->values[i] =
            (struct pk_value){values[i].value, add_weighted(record, 0, values[i].count, weight)};
    site->count = (uint32_t)count;
    if (count > PK_MAX_SITE_VALUES)
        pk_values_sort(site->values, count);
    return true;
}

bool pk_record_add_sites(pk_profile *profile, struct pk_record *record,
                         const struct pk_record_data *from, unsigned kind, uint64_t weight) {
    size_t into_first = pk_sites_before(&record->data, kind), first = pk_sites_before(from, kind);
    bool sound = true;
    for (size_t i = 0; sound && i < from->site_counts[kind]; i++) {
        const struct pk_site *site = &from->sites[first + i];
        if (!site->count && !record->data.sites[into_first + i].count)
            continue;
        struct pk_value usual[PK_MAX_SITE_VALUES];
        struct pk_value *copy =
            site->count <= PK_COUNT_OF(usual) ? usual : pk_allocate(site->count, sizeof *copy);
        if (copy && site->count)
            memcpy(copy, site->values, site->count * sizeof *copy);
        sound = copy && pk_site_add(profile, record, &record->data.sites[into_first + i], copy,
                                    site->count, weight);
        if (copy != usual)
            free(copy);
    }
    return sound;
}

struct pk_name pk_counters_target(const pk_profile *profile, uint64_t guid) {
    pk_name_id id = pk_names_find_guid(&profile->names, guid);
    return id == PK_NONE ? (struct pk_name){.guid = guid} : pk_name_of(&profile->names, id);
}
