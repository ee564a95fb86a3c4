// Only compiled: every public name once, with variables that nothing else uses.
#include <x3d2/nvtx.hpp>
#include <x3d2/nvtx/fields.hpp>
#include <x3d2/nvtx/format.hpp>

#include <cstddef>
#include <string>

namespace nvtx = x3d2::nvtx;

// Names that our parameters have too.
extern int attributes, file, line, number, text, where;

struct io {
  static constexpr char const* name = "io";
};

struct solver {
  nvtx::domain plugin{"solver"};
  nvtx::async_range request{};
};

// A library's own macro passes its arguments on, or none.
#define IO_RANGE(...) X3D2_NVTX_FUNC_RANGE_IN(io, __VA_ARGS__)

template <class Number>
void generic(Number value) {
  Number const doubled = value + value;
  X3D2_NVTX_RANGE("generic", nvtx::payload{doubled});
}

char const* step(solver& self, int i, std::string const& field, std::size_t bytes, int color) {
  X3D2_NVTX_FUNC_RANGE();
  X3D2_NVTX_FUNC_RANGE_IN(io);
  nvtx::scoped_range loop{"loop1"};
  nvtx::scoped_range_in<io> write{field, nvtx::payload{bytes}, nvtx::category{2}};
  write.end();
  {
    X3D2_NVTX_RANGE(field + "!", nvtx::color{color});
    X3D2_NVTX_RANGE_IN(io, "inner");
    X3D2_NVTX_RANGE_FMT("iter {}", i);
    X3D2_NVTX_RANGE_FMT_IN(io, "no arguments");
  }
  {
    enum class material : unsigned char { steel = 2 };
    bool const verbose = i > 0;
    X3D2_NVTX_QUALIFIED_FUNC_RANGE();
    X3D2_NVTX_QUALIFIED_FUNC_RANGE_IN(io);
    X3D2_NVTX_RANGE_IF(verbose, "detail", nvtx::bytes{bytes}, nvtx::rgb{118, 185, color});
    X3D2_NVTX_RANGE_IF_IN(io, verbose, "detail", nvtx::flops{2.0},
                          nvtx::category{material::steel, "steel"});
    X3D2_NVTX_FUNC_RANGE_IF(verbose);
    X3D2_NVTX_FUNC_RANGE_IF_IN(io, verbose);
    nvtx::mark("named", nvtx::category{3, field}, nvtx::color{material::steel});
  }
  {
    enum class mode { direct };
    nvtx::color unset;
    X3D2_NVTX_FUNC_RANGE(nvtx::bytes{bytes}, unset);
    X3D2_NVTX_FUNC_RANGE_IN(io, nvtx::payload{mode::direct});
    X3D2_NVTX_QUALIFIED_FUNC_RANGE(nvtx::payload{true});
    X3D2_NVTX_QUALIFIED_FUNC_RANGE_IN(io, nvtx::field{"mode", mode::direct});
    X3D2_NVTX_MARK("read", nvtx::field{"path", field}, nvtx::field{field + "!", "text"});
    IO_RANGE();
    IO_RANGE((nvtx::bytes{bytes}), nvtx::rgb{1, 2, 3});
    X3D2_NVTX_MARK_IN(io, field);
    self.request = X3D2_NVTX_ASYNC_RANGE("request", nvtx::field{"share", 0.5F});
    auto const fetch = X3D2_NVTX_ASYNC_RANGE_IN(io, "fetch");
  }
  static_assert(X3D2_NVTX_VERSION >= 10100 && nvtx::label{"a"}.line() > 0);
  nvtx::name_thread(field);
  nvtx::pop_named("manual");
  nvtx::pop_named<io>(field);
  nvtx::pop_named(self.plugin, "manual");
  generic(1.0F);

  self.request = nvtx::async_range{self.plugin, "request"};
  nvtx::async_range_in<io> const other{"other"};
  nvtx::scoped_range const load{self.plugin, "load"};
  nvtx::push("manual");
  nvtx::push<io>("manual");
  nvtx::push(self.plugin, "manual");
  nvtx::pop(self.plugin);
  nvtx::pop<io>();
  nvtx::pop();
  nvtx::mark("converged");
  nvtx::mark(self.plugin, "converged");
  nvtx::counter("residual", 1e-3);
  nvtx::counter(self.plugin, "bytes", bytes);
  nvtx::set_enabled(nvtx::enabled());
  return nvtx::to_string(nvtx::status());
}
