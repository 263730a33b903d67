extern "C" void note(long);

struct Item {
  int count;
  short price;
  bool taxed;
  int worth() const {
    int net = count * price;
    return taxed ? net + net / 5 : net;
  }
};

template <class T> struct Span {
  T *first;
  long size;
  T *begin() const { return first; }
  T *end() const { return first + size; }
};

template <class T, class F> long fold(Span<T> items, long start, F step) {
  long sum = start;
  for (const T &item : items) {
    sum = step(sum, item);
    note(sum);
  }
  return sum;
}

struct Shelf {
  virtual int room(int wanted) const;
  int width = 12;
};

__attribute__((noinline)) int Shelf::room(int wanted) const {
  int spare = width - wanted;
  note(spare);
  if (spare < 0) {
    int missing = -spare;
    note(missing * 2);
    return 0;
  }
  return spare;
}

__attribute__((noinline)) long value(Span<Item> items, const Shelf &shelf, int discount, double rate) {
  int dearest = 0;
  long total = fold(items, 0, [&](long sum, const Item &item) {
    int worth = item.worth() - discount;
    if (worth > dearest)
      dearest = worth;
    return sum + worth;
  });
  int left = shelf.room(items.size * 5);
  double abroad = total * rate;
  note(dearest);
  note(left + static_cast<long>(abroad));
  return total;
}

int main(int argc, char **) {
  Item items[] = {{3, 40, true}, {argc, 250, false}, {7, 11, true}};
  Shelf shelf;
  note(value({items, argc + 2}, shelf, argc * 4, argc * 1.5));
  note(value({items, argc + 1}, shelf, 2, 0.25));
}
