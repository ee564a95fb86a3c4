#include "jacobi/backend.hpp"

#include <algorithm>

#include "common/memory.hpp"
#include "common/messages.hpp"
#include "jacobi/cpu/backend.hpp"
#include "jacobi/cuda/backend.hpp"
#include "jacobi/ranks.hpp"

namespace jacobi {
namespace {

constexpr bool built_with_cuda = JACOBI_HAS_CUDA;

bool take_gpu(processor wanted, ranks& job) {
  if (wanted == processor::cpu) return false;
  std::string obstacle = "this build has no CUDA";
  if constexpr (built_with_cuda) obstacle = cuda::try_start(job.local_rank(), job.is_root());
  if (wanted == processor::cuda && !obstacle.empty()) {
    throw std::runtime_error{fmt::format("no GPU for --backend cuda: {}", obstacle)};
  }
  if (job.all(obstacle.empty())) return true;
  if (job.is_root()) {
    examples::say("jacobi", fmt::format("no GPU ({}), so running on the CPU",
                                        obstacle.empty() ? "another rank has none" : obstacle));
  }
  return false;
}

double bytes_in(index_t rows, index_t columns) {
  return static_cast<double>(rows) * static_cast<double>(columns) * sizeof(double);
}

}  // namespace

backend_plan plan_backend(options const& chosen, ranks& job) {
  bool const on_gpu = take_gpu(chosen.backend, job);
  index_t const default_size = on_gpu ? 16384 : 2048;
  index_t const nx = chosen.nx != 0 ? chosen.nx : default_size;
  index_t const ny = chosen.ny != 0 ? chosen.ny : default_size;
  if (job.size() > ny - 2) {
    throw examples::usage_error{fmt::format(
        "more ranks ({}) than inner rows ({}): use fewer ranks or more rows", job.size(), ny - 2)};
  }
  // A halo comes from the next rank alone, so thin slabs make for shorter passes.
  index_t halo = on_gpu ? cuda::deepest_pass : cpu::deepest_pass;
  if (job.size() > 1) halo = std::min(halo, (ny - 2) / job.size());
  return {on_gpu, {nx, ny, job.size(), static_cast<int>(halo)}};
}

std::unique_ptr<backend> make_backend(backend_plan const& plan, options const& chosen,
                                      ranks const& job) {
  slab const mine = plan.split.slab_of(job.rank());
  double const grid_bytes = bytes_in(mine.rows, mine.nx);
  double device_bytes = 2 * grid_bytes;
  double host_bytes = job.size() > 1 ? 2 * bytes_in(plan.split.halo, mine.nx) : 0;
  double root_bytes = 0;
  sample packed{};
  if (snapshot_options const& snapshots = chosen.snapshots; snapshots.every != 0) {
    sample const part = plan.split.sample_of(job.rank(), snapshots.stride);
    sample const whole = plan.split.whole_sample(snapshots.stride);
    if (snapshots.path != snapshot_path::host_staged) packed = part;
    if (snapshots.path == snapshot_path::host_staged) host_bytes += grid_bytes;
    device_bytes += bytes_in(packed.rows, packed.columns);
    if (job.size() > 1) host_bytes += bytes_in(part.rows, part.columns);
    if (job.is_root()) root_bytes = 2 * bytes_in(whole.rows, whole.columns);
  }
  if (!plan.on_gpu) host_bytes += device_bytes;
  examples::require_host_memory(host_bytes * job.local_size() + root_bytes);

  if constexpr (built_with_cuda) {
    if (plan.on_gpu) return cuda::make_backend(mine, packed, device_bytes);
  }
  return cpu::make_backend(mine, packed);
}

}  // namespace jacobi
