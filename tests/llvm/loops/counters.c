/* Each loop passes `see` a multiple of its counter `i`, so that loop-reduce removes `i`. */
struct cell { int a, b, c; };

void see(long value) { __asm__ volatile("" : : "r"(value)); }

void multiply(int n, int base) { for (int i = 0; i < n; i++) see(i * 12 + base); }
void address(struct cell *p, int from, int to) { for (int i = from; i < to; i++) see(p[i].b); }
void downwards(struct cell *p) { for (int i = 2; i > -2; i--) see(p[i].b); }
void widened(int *p, int *n) { for (int i = -2; i < *n; i++) see(p[i]); }
void wide(long *p, long n) { for (long i = 0; i < n; i++) see(p[i]); }
void wrapping(unsigned n) { for (unsigned i = -2; i != n; i++) see(i * 6); }

void nested(struct cell (*p)[5]) {
  for (int j = 0; j < 2; j++)
    for (int i = j; i < 3; i++) see(p[j][i].b);
}

void unused(void) {
  unsigned i = 5;
  for (unsigned k = 0; k != 3 * 2000000001u; k += 2000000001u, i++) see(k);
}

int main(void) {
  static struct cell cells[40];
  static long longs[3];
  int two = 2;
  multiply(3, -100);
  address(cells + 5, -1, 2);
  downwards(cells + 5);
  widened(&cells[3].a, &two);
  wide(longs, 3);
  wrapping(1);
  nested((void *)cells);
  unused();
}
