#include "module.hpp"

#include <x3d2/nvtx.hpp>

#include <cstdlib>

namespace nvtx = x3d2::nvtx;

// Public types have the same size on and off, so that a class which holds one has too.
static_assert(sizeof(nvtx::scoped_range) == 8 && sizeof(nvtx::async_range) == 24 &&
              sizeof(nvtx::domain) == 8);

namespace {

struct annotated_global {
  annotated_global() { annotate("module constructor"); }
  ~annotated_global() { annotate("module destructor"); }

  static void annotate(char const* name) {
    if (std::getenv("ANNOTATE_GLOBALS") != nullptr) X3D2_NVTX_RANGE(name);
  }
} const global;

}  // namespace

module_api MODULE_NAME() {
  return {[](char const* name) { nvtx::scoped_range range{name}; },
          [](char const* name) { nvtx::push(name); }, [] { nvtx::pop(); },
          [](bool on) { nvtx::set_enabled(on); }, [] { return static_cast<int>(nvtx::status()); }};
}
