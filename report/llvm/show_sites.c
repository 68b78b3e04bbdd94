/* The values at call, vtable and memory-operation sites. */
#include "report/llvm/show.h"

static void put_padded(struct pk_sink *out, uint64_t number, size_t width) {
    size_t digits = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        digits++;
    pk_put_repeated(out, ' ', width > digits ? width - digits : 0);
    pk_put_decimal(out, number);
}

static bool count_size(struct pk_site_statistics *statistics, size_t size, uint64_t sites) {
    while (statistics->by_size.count < size)
        if (!PK_ARRAY_PUSH(&statistics->by_size, 0))
            return false;
    if (size)
        statistics->by_size.items[size - 1] += sites;
    return true;
}

bool pk_count_sites(const struct pk_record_data *data, unsigned kind,
                    struct pk_site_statistics *statistics) {
    statistics->sites += data->site_counts[kind];
    for (size_t number = 0; number < data->site_counts[kind]; number++)
        if (!count_size(statistics, data->sites[pk_sites_before(data, kind) + number].count, 1))
            return false;
    return true;
}

bool pk_add_site_statistics(struct pk_site_statistics *sum, const struct pk_site_statistics *part) {
    sum->sites += part->sites;
    for (size_t i = 0; i < part->by_size.count; i++)
        if (!count_size(sum, i + 1, part->by_size.items[i]))
            return false;
    return true;
}

void pk_show_sites(const pk_profile *profile, const struct pk_record_data *data, unsigned kind,
                   struct pk_sink *out) {
    for (size_t number = 0; number < data->site_counts[kind]; number++) {
        const struct pk_site *site = &data->sites[pk_sites_before(data, kind) + number];
        double sum = 0;
        for (size_t i = 0; i < site->count; i++)
            sum += (double)site->values[i].count;
        for (size_t i = 0; i < site->count; i++) {
            struct pk_value value = site->values[i];
            pk_put_text(out, "\t[ ");
            put_padded(out, number, 2);
            pk_put_text(out, ", ");
            if (pk_value_kinds[kind].target == PK_TARGET_INTEGER)
                put_padded(out, value.value, 4);
            else
                pk_put_name_of_guid(out, profile, value.value);
            pk_put_text(out, ", ");
            put_padded(out, value.count, 10);
            pk_put_text(out, " ] (");
            pk_put_percentage(out, value.count ? (double)value.count * 100 / sum : 0, 2);
            pk_put_text(out, ")\n");
        }
    }
}

void pk_show_site_statistics(const struct pk_site_statistics *statistics, struct pk_sink *out) {
    const uint64_t *by_size = statistics->by_size.items;
    uint64_t with_values = 0, values = 0;
    for (size_t i = 0; i < statistics->by_size.count; i++) {
        with_values += by_size[i];
        values += by_size[i] * (i + 1);
    }
    pk_put_figure(out, "  Total number of sites: ", statistics->sites, "\n");
    pk_put_figure(out, "  Total number of sites with values: ", with_values, "\n");
    pk_put_figure(out, "  Total number of profiled values: ", values, "\n");
    pk_put_text(out, "  Value sites histogram:\n\tNumTargets, SiteCount\n");
    for (size_t i = 0; i < statistics->by_size.count; i++)
        if (by_size[i]) {
            pk_put_figure(out, "\t", i + 1, "");
            pk_put_figure(out, ", ", by_size[i], "\n");
        }
}
