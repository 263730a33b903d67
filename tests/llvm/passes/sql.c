/* Runs the SQL in the file that is named on a database in memory, and prints every row. */
#include "sqlite3.h"
#include <stdio.h>

static int print_row(void *unused, int count, char **values, char **names) {
  for (int column = 0; column < count; column++)
    printf("%s%c", values[column] ? values[column] : "NULL", column + 1 < count ? '|' : '\n');
  return 0;
}

int main(int argc, char **argv) {
  char *sql = NULL, *error = NULL;
  size_t capacity = 0;
  sqlite3 *database;
  FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
  if (!file || getdelim(&sql, &capacity, 0, file) < 0 || sqlite3_open(":memory:", &database))
    return 2;
  if (sqlite3_exec(database, sql, print_row, NULL, &error)) {
    fprintf(stderr, "%s\n", error);
    return 1;
  }
  return sqlite3_close(database);
}
