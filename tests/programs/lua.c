/* All of Lua as one translation unit. Runs the script named by the first argument, or else a
   built-in one that exercises the parser, the collector, strings, tables and coroutines. */

#define LUA_CORE
#define LUA_LIB
#define lvm_c
#define ltable_c

#include "lua/lprefix.h"

#include "lua/lapi.c"
#include "lua/lauxlib.c"
#include "lua/lbaselib.c"
#include "lua/lcode.c"
#include "lua/lcorolib.c"
#include "lua/lctype.c"
#include "lua/ldblib.c"
#include "lua/ldebug.c"
#include "lua/ldo.c"
#include "lua/ldump.c"
#include "lua/lfunc.c"
#include "lua/lgc.c"
#include "lua/linit.c"
#include "lua/liolib.c"
#include "lua/llex.c"
#include "lua/lmathlib.c"
#include "lua/lmem.c"
#include "lua/loadlib.c"
#include "lua/lobject.c"
#include "lua/lopcodes.c"
#include "lua/loslib.c"
#include "lua/lparser.c"
#include "lua/lstate.c"
#include "lua/lstring.c"
#include "lua/lstrlib.c"
#include "lua/ltable.c"
#include "lua/ltablib.c"
#include "lua/ltm.c"
#include "lua/lundump.c"
#include "lua/lutf8lib.c"
#include "lua/lvm.c"
#include "lua/lzio.c"

static const char built_in_script[] =
    "local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end\n"
    "print(fib(20), 7 // 2, 2 ^ 0.5, -7 % 3, 1 << 40)\n"
    "local words = {}\n"
    "for word in ('pack my box with five dozen liquor jugs'):gmatch('%a+') do\n"
    "  words[#words + 1] = word:upper():reverse()\n"
    "end\n"
    "table.sort(words)\n"
    "print(table.concat(words, ','))\n"
    "local squares = coroutine.wrap(function() for i = 1, 5 do coroutine.yield(i * i) end end)\n"
    "print(squares(), squares(), squares())\n"
    "local doubling = setmetatable({}, {__index = function(_, key) return key * 2 end})\n"
    "local sum = 0\n"
    "for i = 1, 20000 do sum = sum + doubling[i] + #tostring(i) end\n"
    "collectgarbage()\n"
    "print(('%d %5.2f %q'):format(sum, math.pi, 'a\\tb'))\n"
    "print(pcall(error, 'caught', 0))\n"
    "print(string.unpack('<i4z', string.pack('<i4z', -5, 'packed')), utf8.len('h\\u{e9}'))\n";

int main(int argc, char **argv) {
  lua_State *state = luaL_newstate();
  if (state == NULL)
    return 1;
  luaL_openlibs(state);
  int failed = argc > 1 ? luaL_dofile(state, argv[1]) : luaL_dostring(state, built_in_script);
  if (failed)
    fprintf(stderr, "%s\n", lua_tostring(state, -1));
  lua_close(state);
  return failed;
}
