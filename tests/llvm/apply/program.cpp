// Static constructors, constructor aliases, virtual calls, comdats and an exception.
#include <cstdio>

namespace {
int made;
struct Counter {
  int value;
  explicit Counter(int start) : value(start + made++) {}
} first(3), second(first.value * 2);

__attribute__((noinline)) int scaled(int dead, const Counter &counter, int by) { return counter.value * by; }
} // namespace

struct Shape {
  Shape();
  virtual ~Shape();
  virtual int area(int) const { return 1; }
};
Shape::Shape() { made += 10; }
Shape::~Shape() { std::printf("gone %d\n", made); }

struct Square : Shape {
  int side;
  explicit Square(int side) : side(side) {}
  int area(int) const override { return side * side; }
};
static Square unit(second.value);

template <class T> T checked(T value) {
  if (value > 100)
    throw value;
  return value;
}

int next() {
  static int id = scaled(made, second, 5);
  return id++;
}

static int (*source)() = next;

int main(int argc, char **) {
  const Shape &shape = unit;
  std::printf("%d %d\n", shape.area(argc), scaled(argc, first, 5));
  try {
    std::printf("%d\n", checked(source()));
    checked(source() * 10);
  } catch (int thrown) {
    std::printf("caught %d\n", thrown);
  }
  std::printf("done\n");
}
