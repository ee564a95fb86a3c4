// What release 1.1.0 added to <x3d2/nvtx.h>. The program of 1.0.0 uses the rest.
#include <x3d2/nvtx.h>

#if X3D2_NVTX_VERSION < 10100
#error "the version comes with the header"
#endif

static struct {
  void (*pop_named)(char const*);
  void (*pop_named_in)(char const*, char const*);
  void (*name_thread)(char const*);
  void (*name_category)(uint32_t, char const*);
  void (*name_category_in)(char const*, uint32_t, char const*);
} const volatile table = {x3d2_nvtx_pop_named, x3d2_nvtx_pop_named_in, &x3d2_nvtx_name_thread,
                          x3d2_nvtx_name_category, x3d2_nvtx_name_category_in};

int main(void) {
  x3d2_nvtx_attributes const moved = {NULL, 0, 1, X3D2_NVTX_PAYLOAD_BYTES, {64}};
  x3d2_nvtx_attributes const work = {"io", 0, 1, X3D2_NVTX_PAYLOAD_FLOPS, {8}};
  int runs = 0;

  x3d2_nvtx_name_thread("first");
  x3d2_nvtx_name_category(1, "copy");
  x3d2_nvtx_name_category_in("io", 1, "sum");
  x3d2_nvtx_push_with("a",
                      &moved);  // => push a, category=1, payload=64, unit=bytes, category_name=copy
  x3d2_nvtx_push_with("b",
                      &work);  // => push b@io, category=1, payload=8, unit=flops, category_name=sum
  x3d2_nvtx_pop_named(runs++ == 0 ? "a" : "twice");   // => pop a, thread_name=first
  (void)(x3d2_nvtx_pop_named_in("io", "b"), ++runs);  // => pop b@io

  table.name_thread("second");
  table.name_category(2, "two");
  table.name_category_in("io", 2, "too");
  x3d2_nvtx_push_with("c", &(x3d2_nvtx_attributes){.category = 2});
  // => push c, category=2, category_name=two, thread_name=second
  x3d2_nvtx_push_with("d", &(x3d2_nvtx_attributes){.domain = "io", .category = 2});
  // => push d@io, category=2, category_name=too
  table.pop_named("c");           // => pop c
  table.pop_named_in("io", "d");  // => pop d@io
  return runs == 2 ? 0 : 1;
}
