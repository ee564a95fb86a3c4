// An I/O library's own range macros, as docs/api.md shows them, and some calls.
#include <x3d2/nvtx.hpp>
#include <x3d2/nvtx/fields.hpp>

#include <string>

namespace nvtx = x3d2::nvtx;

struct io_domain {
  static constexpr char const* name = "libio";
};

#define IO_FUNC_RANGE(...) X3D2_NVTX_QUALIFIED_FUNC_RANGE_IN(io_domain, __VA_ARGS__)
#define IO_SCOPED_RANGE(...) X3D2_NVTX_RANGE_IN(io_domain, __VA_ARGS__)
#define IO_MARKER(...) X3D2_NVTX_MARK_IN(io_domain, __VA_ARGS__)
#define IO_REQUEST(path, offset, size) \
  nvtx::field{"path", path}, nvtx::field{"offset", offset}, nvtx::bytes { size }

struct file {
  void read(std::size_t size, std::size_t offset) const {
    IO_FUNC_RANGE(IO_REQUEST(path, offset, size));
  }

  std::string path;
};

int main() {
  IO_FUNC_RANGE();
  file{"/data/u.bin"}.read(4096, 0);
  file{"/data/u.bin"}.read(512, 4096);
  file{"C:\\\"caf\u00e9\" </script>\n"}.read(1, 2);
  IO_SCOPED_RANGE("copy", nvtx::field{"from", "a"}, nvtx::field{"to", ""}, nvtx::field{"id", "7"});
  IO_MARKER("done", nvtx::field{"share", 0.5}, nvtx::field{"status", -1});
}
