#include "lauxlib.h"
#include "lualib.h"

int main(void) {
  lua_State *state = luaL_newstate();
  luaL_openlibs(state);
  int failed = luaL_dofile(state, SCRIPT);
  lua_close(state);
  return failed;
}
