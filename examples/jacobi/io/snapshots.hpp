#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "jacobi/backend.hpp"
#include "jacobi/io/bp_file.hpp"
#include "jacobi/io/writer_thread.hpp"
#include "jacobi/options.hpp"

namespace jacobi {

// Writes a[::stride, ::stride] every so many iterations. The root has two buffers: the solver fills
// one while the writer thread empties the other.
class snapshots {
 public:
  // Throws examples::usage_error for a format or a path that this build or this run cannot have.
  static void require_possible(snapshot_options const& chosen, backend_plan const& plan);

  // Throws if a snapshot could not be written.
  snapshots(snapshot_options const& chosen, partition const& split, backend& grid, ranks& job);

  [[nodiscard]] index_t iterations_until_due(index_t done) const;
  [[nodiscard]] bool is_due(index_t done) const;
  // Both throw if an earlier write has failed.
  void take_if_due(index_t done);
  void finish();  // after each solve

 private:
  void stage_through_host();
  void pack_on_device();
  void copy_packed();
  void put_from_device(index_t done);
  void gather();
  void write_from_host(index_t done);
  void wait_for_writer();
  bp_file& open_steps();
  [[nodiscard]] std::filesystem::path file_name(index_t done) const;

  snapshot_options const& chosen_;
  partition split_;
  backend& grid_;
  ranks& job_;
  sample mine_;
  host_array staging_{nullptr, nullptr};
  host_array filling_{nullptr, nullptr};
  host_array writing_{nullptr, nullptr};
  std::unique_ptr<bp_file> steps_;
  std::optional<writer_thread> writer_;  // last, so that it stops before the buffers go
};

}  // namespace jacobi
