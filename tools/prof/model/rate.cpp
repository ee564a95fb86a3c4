#include "model/rate.hpp"

#include <cmath>
#include <string_view>

#include "common/clock.hpp"
#include "model/work.hpp"

namespace x3d2::prof {
namespace {

// A range that packs a halo on the GPU and then sends it moves its bytes at the pace of the host.
bool gpu_sets_the_pace(statistics const& measured) {
  std::uint64_t const gpu_ns = measured.gpu.total_ns();
  return gpu_ns != 0 && gpu_ns >= elapsed(measured.gpu.wait_ns, measured.total_ns) / 2;
}

bool only_starts_a_transfer(std::string_view call) {
  for (char const* mark : {"MPI_I", "MPI_File_i", "_begin", "MPI_Put", "MPI_Get", "MPI_Accumulate",
                           "MPI_Rput", "MPI_Rget", "MPI_Raccumulate"}) {
    if (call.find(mark) != std::string_view::npos) return true;
  }
  return false;
}

std::optional<rate> rate_in(unit given, kind of, statistics const& measured) {
  values const& payload = measured.payload;
  if (given == unit::none || payload.count == 0 || !std::isfinite(payload.sum)) return {};

  bool const on_gpu = gpu_sets_the_pace(measured);
  // A payload counts when its call ends, so the time of the calls that are open is left out.
  std::uint64_t const ns = on_gpu               ? measured.gpu.total_ns()
                           : measured.open == 0 ? measured.total_ns
                                                : measured.over_time.sum().total_ns;
  if (ns == 0) return {};
  return rate{payload.sum * 1e9 / static_cast<double>(ns), given, on_gpu || is_gpu_work(of)};
}

}  // namespace

std::optional<rate> rate_of(kind of, statistics const& measured) {
  if (measured.payload.count != measured.count - measured.open) return {};
  unit const given = is_range(of)      ? measured.units.common()
                     : is_gpu_work(of) ? unit::bytes
                                       : unit::none;
  return rate_in(given, of, measured);
}

std::optional<rate> rate_of(row_tree::row const& row) {
  if (!is_mpi_call(row.id)) return rate_of(row.of, row.measured);
  if (only_starts_a_transfer(row.id.name)) return {};
  return rate_in(row.measured.units.common(), row.of, row.measured);
}

}  // namespace x3d2::prof
