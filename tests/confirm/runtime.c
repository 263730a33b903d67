// Runs the two versions that instrument.py makes on the same inputs, those of a counterexample
// and then random ones, and prints the first place
// where the second shows a value that the variable does not have in the first.
//
// Variables are compared byte by byte, and a byte without a true value matches anything.

#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef uint64_t u64;
typedef int64_t i64;
typedef uint8_t u8;

enum { REPLAYS = 64, RUNS = 40000, TOTAL_BLOCKS = 3000000, BLOCKS = 1500, EVENTS = 16384 };
enum { WIDTH = 64, INSTANCES = 63, PARTS = 32, OPERANDS = 16, OPERAND_BYTES = 256 };
enum { LINE = 256, LINES = 512, SLOT = 1 << 16, CONSTANTS = 4096 };
enum { INTEGER, POINTER, STORE };
enum { KILL, VALUE, DECLARE };
// In the order of OPERATIONS in instrument.py.
enum { ARG, CONSTU, CONSTS, PLUS_UCONST, DEREF_SIZE, CONVERT, SEXT, ZEXT, DEREF, STACK_VALUE, DUP,
       NOT, NEG, SWAP, PLUS, MINUS, MUL, DIV, MOD, AND, OR, XOR, SHL, SHR, SHRA, EQ, NE, LT, LE, GT, GE };
#define STACK (1ull << 60)

static sigjmp_buf end_of_run;
static const i64 *numbers;
static u64 number_count, seed, blocks, total_blocks, stops, arguments;
static bool is_after;

// What a counterexample fixes. `count` is the size of memory, or which call is meant, or else zero.
enum { ARGUMENT, HOLDS, RETURNS, STORES, THROWS };
typedef struct { u64 how, key, count, value; } Given;
static const Given *script, *script_end;

// What the counterexample leaves open is random, so it is played several times.
static bool is_replay(void) { return script < script_end && seed <= REPLAYS; }

#define FOR_GIVEN(it, kind) for (const Given *it = script; is_replay() && it < script_end; it++) if (it->how == kind)

void rt_require(bool holds) {
  if (!holds) siglongjmp(end_of_run, 1);
}

void rt_block(void) {
  total_blocks++;
  rt_require(++blocks < BLOCKS);
}

static u64 mix(u64 one, u64 other) {
  u64 x = (one ^ other * 0x9e3779b97f4a7c15) + 0x632be59bd9b4e019;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
  return x ^ x >> 32;
}

// Each run has its own share of zeros, so that some get past a long row of tests for them.
static u64 made_up(u64 key, u64 kind) {
  u64 random = mix(seed, key), choice = random % 16, rest = random >> 8;
  // In some runs all pointers are close, so that a loop from one to another ends.
  if (kind == POINTER && seed % 7 == 6) return (1ull << 50) + rest % 12 * 8;
  if (kind == POINTER) return choice < seed % 3 * 2 ? 0 : 1ull << 50 | (rest & 0xffffff) << 16;
  if (rest % 8 < seed / 3 % 4 * 2) return 0;
  rest >>= 3;
  if (choice < 6) return choice < 3 ? 1 : rest % 9;
  if (choice < 12) return numbers[rest % number_count] + (choice < 10 ? 0 : choice == 10 ? 1 : -1);
  return choice == 12 ? -(rest % 200) : choice == 13 ? rest % 300 : mix(random, 1) >> (choice == 14 ? rest % 64 : 0);
}

static u64 *result(u64 key, u64 kind) {
  static u64 words[32];
  for (u64 at = 0; at < 32; at++) words[at] = at < 4 ? made_up(key + at, at ? INTEGER : kind) : 0;
  return words;
}

// Memory. What the first run found behind a pointer is what the second finds too.

static struct Line {
  u64 address, seed;
  u8 bytes[LINE], initial[LINE];
  bool is_set[LINE], has_initial[LINE];
} lines[LINES];
static struct Line *used[LINES];
static struct { u8 *start; u64 size; } constants[CONSTANTS];
static u64 used_count, constant_count;

static bool is_stack(u64 address) { return address >> 56 == STACK >> 56; }

void rt_constant(u8 *start, u64 size) {
  if (constant_count < CONSTANTS) constants[constant_count].start = start, constants[constant_count++].size = size;
}

static u8 *constant_at(u64 address, u64 size) {
  for (u64 at = 0; address < 1ull << 47 && at < constant_count; at++)
    if (size <= constants[at].size && address - (u64)constants[at].start <= constants[at].size - size) return (u8 *)address;
  return NULL;
}

static struct Line *line_of(u64 address) {
  for (u64 at = mix(address / LINE, 0);; at++) {
    struct Line *line = &lines[at % LINES];
    if (line->seed == seed && line->address == address / LINE) return line;
    if (line->seed == seed) continue;
    rt_require(used_count < LINES / 2);
    memset(line, 0, sizeof *line);
    line->seed = seed, line->address = address / LINE;
    return used[used_count++] = line;
  }
}

// Gives the bytes a content if they have none, which on the stack only a callee can do.
static void reveal(u64 address, u64 size, u64 kind) {
  for (u64 at = 0; at < size; at++) {
    struct Line *line = line_of(address + at);
    u64 offset = (address + at) % LINE;
    if (!line->has_initial[offset]) line->initial[offset] = made_up(address + at / 8, kind) >> at % 8 * 8;
    if (!line->is_set[offset]) line->bytes[offset] = line->initial[offset];
    line->is_set[offset] = line->has_initial[offset] = true;
  }
}

// The top of a slot's address range holds its size, and whether a callee has seen it.
static u8 *slot_header(u64 address) { return line_of(address | (SLOT - 1))->bytes; }

static void hold(const Given *given) {
  for (u64 at = 0; at < given->count; at++) {
    struct Line *line = line_of(given->key + at);
    line->initial[(given->key + at) % LINE] = given->value >> at * 8, line->has_initial[(given->key + at) % LINE] = true;
  }
}

static bool is_known(u64 address) { return !is_stack(address) || slot_header(address)[8]; }

static bool read_byte(u64 address, u8 *byte) {
  if (constant_at(address, 1)) return *byte = *(u8 *)address, true;
  if (is_known(address)) reveal(address, 1, INTEGER);
  *byte = line_of(address)->bytes[address % LINE];
  return line_of(address)->is_set[address % LINE];
}

void *rt_access(u64 address, u64 size, u64 how) {
  rt_require(address >= 4096 && address % LINE + size <= LINE || constant_at(address, size));
  if (constant_at(address, size)) return rt_require(how != STORE), (void *)address;
  struct Line *line = line_of(address);
  if (how == STORE) memset(line->is_set + address % LINE, true, size);
  else if (is_known(address)) reveal(address, size, how);
  else rt_require(is_after || memchr(line->is_set + address % LINE, true, size));
  return line->bytes + address % LINE;
}

void rt_lifetime(u64 address) {
  if (!is_stack(address)) return;
  for (u64 at = 0; at < *(u64 *)slot_header(address) && at < 4 * LINE; at += LINE) memset(line_of(address + at)->is_set, false, LINE);
  slot_header(address)[8] = false;
}

void *rt_slot(u64 key, u64 size) {
  u64 address = STACK + key * SLOT;
  *(u64 *)slot_header(address) = size;
  rt_lifetime(address);
  return (void *)address;
}

void rt_copy(u64 to, u64 from, u64 size) {
  u8 bytes[2048];
  bool is_set[2048];
  rt_require(size == 0 || (size <= sizeof bytes && to >= 4096 && from >= 4096));
  for (u64 at = 0; at < size; at++) is_set[at] = read_byte(from + at, &bytes[at]);
  for (u64 at = 0; at < size; at++) {
    *(u8 *)rt_access(to + at, 1, STORE) = bytes[at];
    line_of(to + at)->is_set[(to + at) % LINE] = is_set[at];
  }
}

void rt_fill(u64 to, u64 byte, u64 size) {
  rt_require(size <= 2048);
  for (u64 at = 0; at < size; at++) *(u8 *)rt_access(to + at, 1, STORE) = byte;
}

// Variables.

typedef struct { u8 bytes[WIDTH]; u64 known; } Shown;
typedef struct { u64 how, offset, size, length; const u64 *codes; u8 first[WIDTH]; u64 operands[OPERANDS]; } Part;
static struct { Part parts[PARTS]; u64 count; Shown last; } variables[INSTANCES];
static u8 operands[OPERANDS][OPERAND_BYTES];
static u64 described, in_scope;

// A value that an instance took, a stop, or a step at a position in the source.
enum { STOP = -1, STEP = -2 };
typedef struct { i64 instance; u64 key, in_scope; Shown shown; } Event;
static Event events[2][EVENTS];
static u64 event_count[2];

static Event *add_event(i64 instance) {
  rt_require(event_count[is_after] < EVENTS);
  Event *event = &events[is_after][event_count[is_after]++];
  return event->instance = instance, event;
}

void *rt_operand(u64 index) { return memset(operands[index], 0, WIDTH); }

void rt_record(u64 instance, u64 how, u64 offset, u64 size, const u64 *codes, u64 length) {
  if (instance >= INSTANCES) return;
  Part *parts = variables[instance].parts;
  u64 kept = 0;
  for (u64 at = 0; at < variables[instance].count; at++)
    if (parts[at].offset >= offset + size || offset >= parts[at].offset + parts[at].size) parts[kept++] = parts[at];
  if (how != KILL && kept < PARTS) {
    parts[kept] = (Part){how, offset, size, length, codes};
    memcpy(parts[kept].first, operands[0], WIDTH);
    for (u64 at = 0; at < OPERANDS; at++) memcpy(&parts[kept].operands[at], operands[at], 8);
    kept++;
  }
  variables[instance].count = kept, described |= 1ull << instance;
}

static u64 extended(u64 value, u64 bits, bool is_signed) {
  u64 unused = bits < 64 ? 64 - bits : 0;
  return is_signed ? (u64)((i64)(value << unused) >> unused) : value << unused >> unused;
}

static bool binary(u64 code, u64 left, u64 right, u64 *out) {
  if ((code == DIV || code == MOD) && right == 0) return false;
  i64 l = left, r = right;
  switch (code) {
    case PLUS: return *out = left + right, true;
    case MINUS: return *out = left - right, true;
    case MUL: return *out = left * right, true;
    case DIV: return *out = r == -1 ? -left : (u64)(l / r), true;
    case MOD: return *out = left % right, true;
    case AND: return *out = left & right, true;
    case OR: return *out = left | right, true;
    case XOR: return *out = left ^ right, true;
    case SHL: return *out = right < 64 ? left << right : 0, true;
    case SHR: return *out = right < 64 ? left >> right : 0, true;
    case SHRA: return *out = l >> (right < 64 ? right : 63), true;
    default: return *out = code == EQ ? l == r : code == NE ? l != r : code == LT ? l < r : code == LE ? l <= r : code == GT ? l > r : l >= r, true;
  }
}

// Without DW_OP_stack_value, the result of an expression is the address of the variable.
static bool evaluate(const Part *part, u64 *value, bool *is_address) {
  u64 stack[256] = {part->operands[0]}, *top = stack, computed = 0;
  *is_address = true;
  for (const u64 *at = part->codes, *end = at + part->length; at < end && top < stack + 255;) {
    u64 code = *at++, address = *top;
    computed += code != ARG;
    switch (code) {
      case ARG: *++top = part->operands[*at++ % OPERANDS]; break;
      case CONSTU: case CONSTS: *++top = *at++; break;
      case PLUS_UCONST: *top += *at++; break;
      case CONVERT: *top = extended(*top, at[0], at[1]), at += 2; break;
      case SEXT: case ZEXT: *top = extended(*top >> at[0], at[1], code == SEXT), at += 2; break;
      case STACK_VALUE: *is_address = false; break;
      case DUP: *++top = address; break;
      case NOT: *top = ~*top; break;
      case NEG: *top = -*top; break;
      case SWAP: *top = top[-1], top[-1] = address; break;
      case DEREF: case DEREF_SIZE:
        if (code == DEREF && at == end && part->how == VALUE) break;
        *top = 0;
        for (u64 byte = 0, size = code == DEREF ? 8 : *at++; byte < size; byte++)
          if (!read_byte(address + byte, (u8 *)top + byte)) return false;
        break;
      default: if (top-- == stack || !binary(code, top[0], top[1], top)) return false;
    }
  }
  *is_address &= computed > 0 || part->how == DECLARE;
  return *value = *top, true;
}

static Shown shown(u64 instance) {
  Shown all = {0};
  for (Part *part = variables[instance].parts; part < variables[instance].parts + variables[instance].count; part++) {
    u64 value;
    bool is_address;
    if (!evaluate(part, &value, &is_address)) continue;
    for (u64 at = 0; at < part->size && part->offset + at < WIDTH; at++) {
      u8 byte = part->length ? value >> at % 8 * 8 : part->first[at];
      // A debugger prints memory whether or not it was ever written.
      bool is_written = !is_address || read_byte(value + at, &byte);
      if (!is_written) byte = 0xa5;
      if (is_address ? is_written || is_after : at < 8 || !part->length)
        all.bytes[part->offset + at] = byte, all.known |= 1ull << (part->offset + at);
    }
  }
  // A pass may rename a slot, which moves it here, so the address of one proves nothing.
  for (u64 at = 0; at < WIDTH; at += 8)
    if (is_stack(*(u64 *)(all.bytes + at))) memset(all.bytes + at, 0, 7);
  return all;
}

void rt_observe(u64 instances) {
  in_scope = instances;
  for (u64 rest = instances & described; rest; rest &= rest - 1) {
    u64 instance = __builtin_ctzll(rest);
    Shown now = shown(instance);
    if (memcmp(&now, &variables[instance].last, sizeof now)) add_event(instance)->shown = variables[instance].last = now;
  }
}

void rt_step(u64 position) {
  Event *step = add_event(STEP);
  step->key = position, step->in_scope = in_scope;
}

// Calls.

static struct { u64 callee, key; } calls[EVENTS];
static u64 call_count, slots[OPERANDS], slot_count;
static bool throws;

void *rt_input(u64 key, u64 kind) {
  u64 *words = result(key * 8, kind), leaf = 0;
  FOR_GIVEN(given, ARGUMENT) if (given->key == key && leaf < 32) words[leaf++] = given->value;
  return words;
}

// Which call of its callee this is, from 1. Calls with one key are one, in either version.
static u64 call_number(u64 callee, u64 key) {
  u64 number = 1;
  for (u64 at = 0; at < call_count; number += calls[at++].callee == callee)
    if (calls[at].key == key) return number;
  rt_require(call_count < EVENTS);
  calls[call_count].callee = callee, calls[call_count++].key = key;
  return number;
}

static void play(u64 callee, u64 call, u64 *words) {
  u64 leaf = 0, unnumbered = 0, stored = 0;
  FOR_GIVEN(given, RETURNS)
    if (given->key == callee && (given->count ? given->count : ++unnumbered) == call && leaf < 32) words[leaf++] = given->value;
  FOR_GIVEN(given, THROWS) throws |= given->key == callee && given->count == call;
  // A counterexample does not say where a callee stores, so each replay tries another slot.
  FOR_GIVEN(given, STORES)
    if (given->key == callee && given->count == call && slot_count) {
      u64 slot = slots[(mix(seed, callee) + stored++) % slot_count], size = *(u64 *)slot_header(slot) < 8 ? 4 : 8;
      memcpy(rt_access(slot, size, STORE), &given->value, size);
    }
}

void rt_argument(u64 value, u64 kind) {
  if (kind == INTEGER || !is_stack(value)) return (void)(arguments = mix(arguments, value));
  slot_header(value)[8] = true;
  if (kind == STORE && slot_count < OPERANDS) slots[slot_count++] = value;
  // A callee that may write to a slot changes its first byte in some runs.
  if (kind == STORE && !is_replay() && seed % 2 && value % SLOT == 0) *(u8 *)rt_access(value, 1, STORE) = mix(seed, stops) % 2;
}

void *rt_call(u64 callee, u64 is_stop, u64 kind) {
  u64 key = mix(callee, arguments);
  arguments = 0;
  if (is_stop) {
    Event *stop = add_event(STOP);
    stop->key = key, stop->in_scope = in_scope;
  }
  key = is_stop ? mix(callee, ++stops) : key;
  u64 *words = result(key, kind);
  throws = !is_replay() && mix(seed, stops) % 12 == 0;
  if (is_replay()) play(callee, call_number(callee, key), words);
  return slot_count = 0, words;
}

u64 rt_strlen(u64 address) {
  u64 length = 0;
  while (*(u8 *)rt_access(address + length, 1, INTEGER)) rt_block(), length++;
  return length;
}

bool rt_throws(void) { return throws; }

// The comparison.

static bool has(const Shown *value, u64 byte) { return value->known >> byte & 1; }

static bool agree(const Shown *truth, const Shown *visible, u64 byte) {
  return has(truth, byte) && truth->bytes[byte] == visible->bytes[byte];
}

static void print(const Shown *value, u64 byte) {
  printf("0x");
  for (i64 at = byte | 7; at >= (i64)(byte & ~7ull); at--)
    if (has(value, at)) printf("%02x", value->bytes[at]);
}

static bool report(const char *where, u64 stop, const Shown *wrong, const Shown *right, u64 byte) {
  is_replay() ? printf("on its counterexample") : printf("in run %lu", seed);
  printf(", %s stop %lu, the word at byte %lu shows ", where, stop, byte & ~7ul);
  print(wrong, byte), printf(" and is "), print(right, byte), printf("\n");
  return true;
}

// Moves to the next step at a position that the other stretch has too, and notes the values passed.
static Event *next_step(Event *at, Event *end, Event *other, Event *other_end, i64 instance, const Shown **value) {
  for (; at < end; at++) {
    if (at->instance == instance) *value = &at->shown;
    for (Event *it = other; at->instance == STEP && it < other_end; it++)
      if (it->instance == STEP && it->key == at->key) return at;
  }
  return NULL;
}

// Whether a step shows a value that is not true there, nor later in the stretch. It looks only as far
// as both versions pass their common positions in one order, so that no moved code is judged.
static bool lags(Event *first, Event *first_end, Event *second, Event *second_end, i64 instance, u64 byte,
                 const Shown **truth, const Shown **visible) {
  Event *own = first, *other = second;
  for (u64 position = 0; (other = next_step(other, second_end, first, first_end, instance, visible)); other++) {
    if (other->key != position) {
      while ((own = next_step(own, first_end, second, second_end, instance, truth)) && own->key == position) own++;
      if (!own || own->key != other->key) return false;
      position = own->key;
    }
    bool is_stale = other->in_scope >> instance & 1 && has(*visible, byte) && has(*truth, byte) && !agree(*truth, *visible, byte);
    for (Event *later = own; is_stale && later < first_end; later++)
      is_stale = later->instance != instance || !agree(&later->shown, *visible, byte);
    if (is_stale) return true;
  }
  return false;
}

// Whether one byte of an instance goes wrong at a stop that both runs share, or on the way there.
static bool differs(i64 instance, u64 byte) {
  static const Shown none;
  const Shown *truth = &none, *visible = &none;
  Event *first = events[0], *second = events[1], *ends[] = {first + event_count[0], second + event_count[1]};
  for (u64 stop = 1;; stop++, first++, second++) {
    Event *own_stop = first, *other_stop = second;
    while (own_stop < ends[0] && own_stop->instance != STOP) own_stop++;
    while (other_stop < ends[1] && other_stop->instance != STOP) other_stop++;
    if (own_stop == ends[0] || other_stop == ends[1] || own_stop->key != other_stop->key) return false;
    const Shown *stray = NULL, *latest = truth, *current = truth, *stale = visible;
    // This is slow, and so left to the runs that are likely to need it.
    bool is_late = seed <= 4 * REPLAYS && lags(first, own_stop, second, other_stop, instance, byte, &current, &stale);
    for (Event *event = first; event < own_stop; event++)
      if (event->instance == instance) latest = &event->shown;
    for (; second < other_stop; second++) {
      if (second->instance != instance || !has(visible = &second->shown, byte)) continue;
      const Shown *match = truth;
      Event *next = first;
      bool is_excused = !has(match, byte);
      for (; !agree(match, visible, byte) && next < own_stop; next++)
        if (next->instance == instance) match = &next->shown, is_excused |= !has(match, byte);
      if (agree(match, visible, byte)) truth = match, first = next;
      else if (!is_excused && !stray) stray = visible;
    }
    first = own_stop, truth = latest;
    if (other_stop->in_scope >> instance & 1 && has(truth, byte) && has(visible, byte) && !agree(truth, visible, byte))
      return report("at", stop, visible, truth, byte);
    if (stray) return report("on the way to", stop, stray, truth, byte);
    if (is_late) return report("at a line before", stop, stale, current, byte);
  }
}

static void trap(int signal) { rt_require(false); }

static void run(void (*version)(void)) {
  for (u64 at = 0; at < used_count; at++) memset(used[at]->is_set, false, LINE);
  for (u64 rest = described; rest; rest &= rest - 1)
    variables[__builtin_ctzll(rest)].count = 0, variables[__builtin_ctzll(rest)].last = (Shown){0};
  blocks = stops = arguments = slot_count = described = event_count[is_after] = 0;
  if (!sigsetjmp(end_of_run, false)) version();
}

void rt_main(void (*setup)(void), void (*before)(void), void (*after)(void), const i64 *own, u64 count,
             const Given *given, u64 given_count) {
  sigaction(SIGFPE, &(struct sigaction){.sa_handler = trap, .sa_flags = SA_NODEFER}, NULL);
  numbers = own, number_count = count, script = given, script_end = given + given_count;
  setup();
  for (seed = 1; seed <= RUNS && total_blocks < TOTAL_BLOCKS; seed++) {
    used_count = call_count = 0, is_after = false;
    if (sigsetjmp(end_of_run, false)) continue;
    FOR_GIVEN(held, HOLDS) hold(held);
    run(before);
    if (!described) continue;
    is_after = true;
    run(after);
    u64 known = 0;
    for (u64 at = 0; at < event_count[1]; at++) known |= events[1][at].instance >= 0 ? events[1][at].shown.known : 0;
    for (u64 rest = described; rest; rest &= rest - 1)
      for (u64 bytes = known; bytes; bytes &= bytes - 1)
        if (differs(__builtin_ctzll(rest), __builtin_ctzll(bytes))) return (void)fflush(stdout);
  }
}
