#include "support/os/mapping.h"

#include <profkit/io.h>

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

struct pk_mapping {
    atomic_bool taken;
    atomic_bool faulted;
    char *_Atomic start;
    atomic_size_t size;
    int fd;
};

/* A fixed table, since the signal handler can take no lock. */
static struct pk_mapping mappings[256];
static struct sigaction previous_action;
static atomic_bool has_handler;

static bool replace_with_zeros(const char *address) {
    for (size_t i = 0; i < PK_COUNT_OF(mappings); i++) {
        char *start = mappings[i].start;
        size_t size = mappings[i].size;
        if (start && (uintptr_t)address - (uintptr_t)start < size) {
            mappings[i].faulted = true;
            size_t kept = (size_t)(address - start) & -(size_t)sysconf(_SC_PAGESIZE);
            return mmap(start + kept, size - kept, PROT_READ,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
        }
    }
    return false;
}

static void on_bus_error(int number, siginfo_t *info, void *context) {
    if (replace_with_zeros(info->si_addr))
        return;
    if (previous_action.sa_flags & SA_SIGINFO) {
        previous_action.sa_sigaction(number, info, context);
        return;
    }
    sigaction(SIGBUS, &previous_action, NULL);
    raise(SIGBUS);
}

void pk_map_large_inputs(bool enable) {
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    if (atomic_exchange(&has_handler, enable) != enable)
        sigaction(SIGBUS, enable ? &action : &previous_action, enable ? &previous_action : NULL);
}

static struct pk_mapping *take_entry(void) {
    for (size_t i = 0; i < PK_COUNT_OF(mappings); i++)
        if (!atomic_exchange(&mappings[i].taken, true))
            return &mappings[i];
    return NULL;
}

struct pk_mapping *pk_mapping_open(int fd, size_t size, struct pk_span *bytes) {
    struct pk_mapping *mapping = has_handler ? take_entry() : NULL;
    if (!mapping)
        return NULL;
    char *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (start == MAP_FAILED) {
        mapping->taken = false;
        return NULL;
    }
    mapping->fd = fd;
    mapping->faulted = false;
    mapping->size = size;
    mapping->start = start;
    *bytes = (struct pk_span){start, size};
    return mapping;
}

/* Linux maps this much around a fault. That costs less than MADV_POPULATE_READ, which also looks
 * up every page. */
void pk_mapping_populate(const struct pk_mapping *mapping) {
    enum { FAULT_AROUND = 64 << 10 };
    const volatile char *start = mapping->start;
    for (size_t at = 0, size = mapping->size; at < size; at += FAULT_AROUND)
        (void)start[at];
}

void pk_mapping_evict(const struct pk_mapping *mapping, size_t begin, size_t end) {
    size_t page_mask = -(size_t)sysconf(_SC_PAGESIZE);
    madvise(mapping->start + (begin & page_mask), (end & page_mask) - (begin & page_mask),
            MADV_DONTNEED);
}

struct pk_file_status pk_mapping_status(const struct pk_mapping *mapping) {
    return mapping->faulted ? (struct pk_file_status){0} : pk_file_status(mapping->fd);
}

void pk_mapping_close(struct pk_mapping *mapping) {
    munmap(atomic_exchange(&mapping->start, NULL), mapping->size);
    close(mapping->fd);
    mapping->taken = false;
}
