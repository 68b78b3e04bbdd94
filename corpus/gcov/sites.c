/* Has every kind of value site. Its argument shifts the values, and one site meets more of them than
 * any list holds. */
volatile unsigned sink;
static char from[256], to[256];

static __attribute__((noinline)) void one(void) { sink++; }
static __attribute__((noinline)) void two(void) { sink--; }
void (*volatile calls[])(void) = {one, two};

void never(unsigned size) { __builtin_memcpy(to, from, size); }

__attribute__((noinline)) void step(unsigned i, unsigned every) {
    if (i % every == 1 && i > 20)
        sink++;
    calls[i % 50 == 0]();
    __builtin_memcpy(to, from, i % 4 ? 8 : i % 97 + every);
}

int main(int argc, char **argv) {
    (void)argv;
    for (unsigned i = 0; i < 1000U * argc; i++)
        step(i, 10U * argc);
    return to[0];
}
