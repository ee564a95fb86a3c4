// Every name of <x3d2/nvtx.h> in release 1.0.0.
#include <x3d2/nvtx.h>

#include <stdlib.h>

static void require(int holds) {
  if (!holds) abort();
}

static void macros(void) {
  x3d2_nvtx_attributes const in_order = {"io", 0x76b900, 2, X3D2_NVTX_PAYLOAD_UINT64, {3}};
  struct x3d2_nvtx_attributes const none = {0};
  int runs = 0;
  x3d2_nvtx_push(runs++ == 0 ? "a" : "twice");  // => push a, here
  x3d2_nvtx_push_in("net", "b");                // => push b@net
  x3d2_nvtx_push_with("c", &in_order);  // => push c@io, category=2, payload=3, color=ff76b900
  x3d2_nvtx_pop();                      // => pop a
  x3d2_nvtx_pop_in(runs++ == 1 ? "net" : "twice");  // => pop b@net
  x3d2_nvtx_pop_in("io");                           // => pop c@io
  require(runs == 2 && none.payload_type == X3D2_NVTX_PAYLOAD_NONE);

  x3d2_nvtx_mark("d");              // => mark d, here
  x3d2_nvtx_mark_in(NULL, "e");     // => mark e
  x3d2_nvtx_mark_with("f", &none);  // => mark f
  // => mark g, payload=-4
  x3d2_nvtx_mark_with("g", &(x3d2_nvtx_attributes){.payload_type = X3D2_NVTX_PAYLOAD_INT64,
                                                   .payload.as_int64 = -4});
  x3d2_nvtx_counter("h", 5);             // => mark h, payload=5
  x3d2_nvtx_counter_in("io", "i", 0.5);  // => mark i@io, payload=0.5

  // As expressions.
  for (x3d2_nvtx_push("j"); runs != 0; x3d2_nvtx_pop(), runs = 0) {  // => push j; pop j
  }
  runs != 0 ? x3d2_nvtx_pop_in("io") : x3d2_nvtx_mark("k");  // => mark k
}

static void ranges(void) {
  enum x3d2_nvtx_payload_type const real = X3D2_NVTX_PAYLOAD_DOUBLE;
  x3d2_nvtx_attributes given = {.domain = NULL, .color = 0, .category = 1, .payload_type = real};
  given.payload.as_double = 1.5;
  struct x3d2_nvtx_range none = {{0, 0, 0}};
  x3d2_nvtx_range all[] = {none, none, none};
  all[0] = x3d2_nvtx_start("first");           // => start first, here
  all[1] = x3d2_nvtx_start_in("io", "b");      // => start b@io
  all[2] = x3d2_nvtx_start_with("c", &given);  // => start c, category=1, payload=1.5
  for (size_t at = 0; at < 6; ++at) x3d2_nvtx_end(&all[at % 3]);  // => end first; end b@io; end c
  x3d2_nvtx_end(&none);
  require((all[0].opaque[0] | all[0].opaque[1] | all[0].opaque[2]) == 0);
}

typedef void annotation(char const*, char const*, x3d2_nvtx_attributes const*, char const*,
                        unsigned);

static struct {
  void (*push)(char const*);
  void (*pop)(void);
  void (*pop_in)(char const*);
  annotation *push_at, *mark_at;
  x3d2_nvtx_range (*start_at)(char const*, char const*, x3d2_nvtx_attributes const*, char const*,
                              unsigned);
  void (*end)(x3d2_nvtx_range*);
  void (*counter_at)(char const*, char const*, double, char const*, unsigned);
  int (*enabled)(void);
  void (*set_enabled)(int);
  x3d2_nvtx_state (*status)(void);
} const volatile table = {x3d2_nvtx_push,        &x3d2_nvtx_pop,       x3d2_nvtx_pop_in,
                          x3d2_nvtx_push_at,     x3d2_nvtx_mark_at,    x3d2_nvtx_start_at,
                          x3d2_nvtx_end,         x3d2_nvtx_counter_at, x3d2_nvtx_enabled,
                          x3d2_nvtx_set_enabled, x3d2_nvtx_status};

static void functions(void) {
  x3d2_nvtx_attributes const in_io = {.domain = "io", .payload.as_uint64 = 1};
  table.push("a");                                                   // => push a
  x3d2_nvtx_pop();                                                   // => pop a
  x3d2_nvtx_push("b");                                               // => push b
  table.pop();                                                       // => pop b
  (x3d2_nvtx_push)("c");                                             // => push c
  (x3d2_nvtx_pop)();                                                 // => pop c
  table.push_at("net", "d", &in_io, "mine.c", 7);                    // => push d@net, at=mine.c:7
  table.pop_in("net");                                               // => pop d@net
  table.mark_at(NULL, "e", &in_io, NULL, 0);                         // => mark e@io
  table.counter_at(NULL, "f", 2, NULL, 0);                           // => mark f, payload=2
  x3d2_nvtx_range range = table.start_at(NULL, "g", NULL, NULL, 0);  // => start g
  table.end(&range);                                                 // => end g
}

static void the_switch(void) {
  x3d2_nvtx_push("across");  // => push across
  table.set_enabled(0);
  enum x3d2_nvtx_state const off = table.status();
  require(!table.enabled() && off == (X3D2_NVTX ? X3D2_NVTX_DISABLED : X3D2_NVTX_COMPILED_OUT));
  x3d2_nvtx_push("never");
  x3d2_nvtx_set_enabled(2);
  x3d2_nvtx_pop();
  x3d2_nvtx_pop();  // => pop across
  x3d2_nvtx_state const on = x3d2_nvtx_status();
  require(x3d2_nvtx_enabled() == X3D2_NVTX);
  require((on == X3D2_NVTX_NO_TOOL || on == X3D2_NVTX_ACTIVE) == X3D2_NVTX);
}

int main(void) {
  macros();
  ranges();
  functions();
  the_switch();
  return 0;
}
