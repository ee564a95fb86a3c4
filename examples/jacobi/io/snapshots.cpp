#include "jacobi/io/snapshots.hpp"

#include <fmt/core.h>

#include <limits>
#include <system_error>
#include <utility>

#include "common/messages.hpp"
#include "jacobi/cpu/kernels.hpp"
#include "jacobi/io/domain.hpp"
#include "jacobi/io/formats.hpp"
#include "jacobi/ranks.hpp"

namespace jacobi {
namespace {

bp_file::memory source_of(snapshot_path path) {
  return path == snapshot_path::gpu_aware ? bp_file::memory::device : bp_file::memory::host;
}

}  // namespace

void snapshots::require_possible(snapshot_options const& chosen, backend_plan const& plan) {
  if (chosen.format == snapshot_format::bp) require_adios2(source_of(chosen.path));
  if (chosen.path != snapshot_path::gpu_aware) return;
  auto const require = [](bool met, char const* need) {
    if (!met) throw examples::usage_error{fmt::format("--snapshot-path gpu-aware needs {}", need)};
  };
  require(chosen.format == snapshot_format::bp, "--snapshot-format bp");
  require(plan.on_gpu, "a GPU, and this run is on the CPU");
  require(plan.split.parts == 1,
          "a single rank, as the others' parts reach rank 0 in host memory: use device-packed");
}

snapshots::snapshots(snapshot_options const& chosen, partition const& split, backend& grid,
                     ranks& job)
    : chosen_{chosen},
      split_{split},
      grid_{grid},
      job_{job},
      mine_{split.sample_of(job.rank(), chosen.stride)} {
  if (chosen.every == 0) return;
  index_t const whole = split.whole_sample(chosen.stride).size();
  if (job.is_root()) {
    std::error_code error;
    std::filesystem::create_directories(chosen.directory, error);
    if (error) throw std::system_error{error, fmt::format("cannot make '{}'", chosen.directory)};
    if (chosen.format == snapshot_format::bp) {
      open_steps();
    } else {
      output_file::require_writable(file_name(chosen.every),
                                    static_cast<double>(whole) * sizeof(double));
    }
    writer_.emplace();
  }
  if (chosen.path == snapshot_path::gpu_aware) return;
  if (job.is_root()) writing_ = grid.allocate_on_host(whole);
  filling_ = grid.allocate_on_host(job.is_root() ? whole : mine_.size());
  if (chosen.path == snapshot_path::host_staged) {
    staging_ = grid.allocate_on_host(split.slab_of(job.rank()).rows * split.nx);
  }
}

index_t snapshots::iterations_until_due(index_t done) const {
  if (chosen_.every == 0) return std::numeric_limits<index_t>::max();
  return chosen_.every - done % chosen_.every;
}

bool snapshots::is_due(index_t done) const {
  return chosen_.every != 0 && done % chosen_.every == 0;
}

void snapshots::take_if_due(index_t done) {
  if (writer_) writer_->throw_if_failed();
  if (!is_due(done)) return;

  grid_.wait();  // or the solver's last kernel would be charged to the first copy
  io_range snapshot{"IO_Snapshot"};
  if (chosen_.path == snapshot_path::gpu_aware) return put_from_device(done);
  if (mine_.rows > 0) {
    chosen_.path == snapshot_path::host_staged ? stage_through_host() : copy_packed();
  }
  gather();
  if (writer_) write_from_host(done);
}

// Each solve has a file of its own, so that the last one's steps remain, as its .npy files do.
void snapshots::finish() {
  if (!writer_) return;
  wait_for_writer();
  if (steps_) std::exchange(steps_, nullptr)->commit();
}

void snapshots::write_from_host(index_t done) {
  wait_for_writer();
  filling_.swap(writing_);
  writer_->start([this, done, shape = split_.whole_sample(chosen_.stride)] {
    io_range range{"IO_Write", payload_bytes(shape.size())};
    if (chosen_.format == snapshot_format::bp) {
      open_steps().put(done, writing_.get());
      return steps_->end_step();
    }
    output_file file{file_name(done)};
    write_npy_header(file, shape);
    write_npy_values(file, writing_.get(), shape.size());
    file.commit();
  });
}

// ADIOS2 copies to a buffer of its own during the put, so only the step's end can run beside the
// solver.
void snapshots::put_from_device(index_t done) {
  pack_on_device();
  wait_for_writer();
  grid_.wait();  // ADIOS2 promises nothing about streams
  open_steps().put(done, grid_.packed());
  writer_->start([this] {
    io_range range{"IO_Write", payload_bytes(mine_.size())};
    steps_->end_step();
  });
}

void snapshots::wait_for_writer() {
  io_range range{"IO_WaitForWriter"};
  writer_->wait();
}

bp_file& snapshots::open_steps() {
  if (!steps_) {
    steps_ = open_bp_file(std::filesystem::path{chosen_.directory} / "snapshots.bp",
                          split_.whole_sample(chosen_.stride), source_of(chosen_.path));
  }
  return *steps_;
}

// The whole slab crosses the bus, however little of it is kept.
void snapshots::stage_through_host() {
  index_t const rows = split_.slab_of(job_.rank()).rows;
  io_range copy{"IO_DeviceToHost", payload_bytes(rows * split_.nx)};
  grid_.read_rows({0, rows}, staging_.get());
  copy.end();

  io_range pack{"IO_HostPack", payload_bytes(mine_.size())};
  cpu::pack(mine_, staging_.get(), split_.nx, filling_.get());
}

void snapshots::pack_on_device() {
  io_range pack{"IO_DevicePack", payload_bytes(mine_.size())};
  grid_.pack(mine_);
}

void snapshots::copy_packed() {
  pack_on_device();
  io_range copy{"IO_DeviceToHost", payload_bytes(mine_.size())};
  grid_.read_packed(mine_.size(), filling_.get());
}

void snapshots::gather() {
  if (job_.size() == 1) return;
  index_t const others = split_.whole_sample(chosen_.stride).size() - mine_.size();
  io_range range{"IO_Gather", payload_bytes(job_.is_root() ? others : mine_.size())};
  double* place = filling_.get();
  for (int owner = 0; owner < job_.size(); ++owner) {
    index_t const count = split_.sample_of(owner, chosen_.stride).size();
    job_.send_to_root(owner, place, count);
    if (job_.is_root()) place += count;
  }
}

std::filesystem::path snapshots::file_name(index_t done) const {
  return std::filesystem::path{chosen_.directory} / fmt::format("snapshot_{:06}.npy", done);
}

}  // namespace jacobi
