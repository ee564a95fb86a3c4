#include "jacobi/io/snapshots.hpp"

#include <fmt/core.h>

#include <limits>
#include <system_error>

#include "jacobi/cpu/kernels.hpp"
#include "jacobi/io/domain.hpp"
#include "jacobi/io/formats.hpp"
#include "jacobi/ranks.hpp"

namespace jacobi {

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
    output_file::require_writable(file_name(chosen.every),
                                  static_cast<double>(whole) * sizeof(double));
    writing_ = grid.allocate_on_host(whole);
    writer_.emplace();
  }
  filling_ = grid.allocate_on_host(job.is_root() ? whole : mine_.size());
  if (chosen.path == snapshot_path::host_staged) {
    staging_ = grid.allocate_on_host(split.slab_of(job.rank()).rows * split.nx);
  }
}

index_t snapshots::iterations_until_due(index_t done) const {
  if (chosen_.every == 0) return std::numeric_limits<index_t>::max();
  return chosen_.every - done % chosen_.every;
}

void snapshots::take_if_due(index_t done) {
  if (writer_) writer_->throw_if_failed();
  if (chosen_.every == 0 || done % chosen_.every != 0) return;

  grid_.wait();  // or the solver's last kernel would be charged to the first copy
  io_range snapshot{"IO_Snapshot"};
  if (mine_.rows > 0) {
    chosen_.path == snapshot_path::host_staged ? stage_through_host() : pack_on_device();
  }
  gather();
  if (!writer_) return;

  finish();
  filling_.swap(writing_);
  writer_->start([name = file_name(done), shape = split_.whole_sample(chosen_.stride),
                  values = writing_.get()] {
    io_range range{"IO_Write", payload_bytes(shape.size())};
    output_file file{name};
    write_npy_header(file, shape);
    write_npy_values(file, values, shape.size());
    file.commit();
  });
}

void snapshots::finish() {
  if (!writer_) return;
  io_range range{"IO_WaitForWriter"};
  writer_->wait();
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
  pack.end();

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
