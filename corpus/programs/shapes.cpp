// A small C++ program with virtual calls, templates and exceptions.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Shape {
    virtual ~Shape() = default;
    virtual int area() const = 0;
};

struct Square : Shape {
    int side;
    explicit Square(int length) : side(length) {}
    int area() const override { return side * side; }
};

namespace {
struct Strip : Shape {
    int length;
    explicit Strip(int size) : length(size) {}
    int area() const override {
        if (length % 50 == 0)
            throw std::range_error("round");
        return length > 20 && length % 3 ? length : 2 * length;
    }
};
} // namespace

__attribute__((noinline)) static int total(const std::vector<std::unique_ptr<Shape>> &shapes) {
    std::map<std::string, int> kinds;
    std::vector<int> areas;
    for (const auto &shape : shapes) {
        try {
            int area = shape->area();
            if (area > 1000 || area < 4)
                kinds["odd"]++;
            else if (area % 2 == 0 && area != 16)
                kinds[std::to_string(area % 10)]++;
            areas.push_back(area);
        } catch (const std::range_error &) {
            kinds["failed"]++;
        }
    }
    std::sort(areas.begin(), areas.end());
    return areas.empty() ? 0 : areas.back() + static_cast<int>(kinds.size());
}

int main(int argc, char **argv) {
    std::vector<std::unique_ptr<Shape>> shapes;
    for (int i = 0, count = argc > 1 ? std::atoi(argv[1]) : 100; i < count; i++) {
        if (i % 5)
            shapes.push_back(std::make_unique<Square>(i));
        else
            shapes.push_back(std::make_unique<Strip>(i));
    }
    return total(shapes) < 0;
}
