#include "shared.h"

int failures;

int main() {
    double best = 0;
    for (int i = 0; i < 5; i++)
        best = larger(best, i * 0.5);
    CHECK(POSITIVE(best));
    return failures;
}
