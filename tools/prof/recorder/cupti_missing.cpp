// Stands in for cupti_tracer.cpp in a build without CUPTI, so that the summary can say so.
#include "recorder/gpu_join.hpp"
#include "recorder/process.hpp"

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  namespace recorder = x3d2::prof::recorder;
  if (recorder::attach()) recorder::gpu::note_start("x3d2-prof was built without CUPTI");
  return 1;
}
