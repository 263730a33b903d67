/* What interprocedural passes rewrite on both sides: constructors, an alias, dead arguments,
   function pointers and internal globals. */
#include <stdio.h>

int started;
static int table[4], calls, never_read;
static const char *greeting = "hello";

__attribute__((constructor)) static void start(void) {
  started++;
  for (int i = 0; i < 4; i++)
    table[i] += i * i;
}

__attribute__((constructor)) static void announce(void) { printf("%s %d\n", greeting, started); }
__attribute__((destructor)) static void finish(void) { printf("calls %d\n", calls); }

static int twice(int x) { return calls++, 2 * x; }
int doubled(int x) __attribute__((alias("twice")));

__attribute__((noinline)) int public_dead(int *unused, int x) {
  never_read = *unused;
  return puts("public") > 0 ? x : 0;
}

__attribute__((noinline)) static int local_dead(int dead, int scale, const int *p) {
  calls++;
  return scale * *p;
}

__attribute__((noinline)) static int result_unused(int x) { return printf("seen %d\n", x); }
static int negate(int x) { return -x; }
static int (*operations[])(int) = {twice, negate};
static int (*chosen)(int) = negate;

int fold(int (*operation)(int), int count) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    sum += operation(table[i]);
  return sum;
}

static int pick(int x) {
  switch (x & 7) {
  case 0: return 11;
  case 1: return 5;
  case 2: return 19;
  case 3: return 3;
  default: return 7;
  }
}

static int low_bits(int x) { return x & 3; }
int masked(int x) { return table[low_bits(x) & 7] + (low_bits(x) < 9); }

int main(int argc, char **argv) {
  int one = argc;
  result_unused(public_dead(&one, 4) + local_dead(argc, 3, &table[2]));
  printf("%d %d %d\n", fold(operations[argc & 1], 4), fold(chosen, 3), doubled(started));
  printf("%d %d %d\n", local_dead(9, 3, &one), pick(argc), masked(argc + 5));
  printf("done\n");
  return 0;
}
