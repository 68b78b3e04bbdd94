#include "shared.h"

int failures;

static int classify(int x) {
    switch (x % 4) {
    case 0:
        return 1;
    case 1:
    case 2:
        // Falls through on purpose.
        x++;
    default:
        break;
    }
#if 0
    return -1;
#endif
    if (DIGIT(x) || (x > 20 && x % 2))
        return twice(x);
    return 0;
}

int main(int argc, char **) {
    long sum = 0;
    for (int i = 0; i < 30 * argc; i++) {
        auto add = [&](int x) { sum += larger<long>(x, 2); };
        add(classify(i));
        CHECK(larger(i, 3) >= 3);
    }

    if (sizeof(int) == 1)
        return 2;
    return failures;
}
