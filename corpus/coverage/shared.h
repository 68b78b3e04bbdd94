#define POSITIVE(x) ((x) > 0)
#define BETWEEN(x, low, high) ((x) >= (low) && (x) <= (high))
#define DIGIT(x) BETWEEN(x, 0, 9)
#define CHECK(condition) \
    do {                 \
        if (!(condition)) \
            failures++;  \
    } while (0)

extern int failures;

template <typename T> T larger(T a, T b) {
    if (a < b)
        return b;
    return a;
}

inline int twice(int x) { return POSITIVE(x) ? 2 * x : 0; }

inline int unused(int x) {
    return x + 1;
}
