#include "model/work.hpp"

#include <algorithm>
#include <set>

namespace x3d2::prof {
namespace {

bool has(label const& id, char const* part) { return id.name.find(part) != std::string::npos; }

bool is_own_io(label const& id) {
  return is_mpi_call(id) && has(id, "_File_") && (has(id, "read") || has(id, "write")) &&
         !has(id, "_all") && !has(id, "_ordered");
}

}  // namespace

bool is_mpi_call(label const& id) {
  return id.domain == mpi_domain && id.name.rfind("MPI_", 0) == 0;
}

bool has_mpi_calls(row_tree const& tree) {
  return std::any_of(tree.rows.begin(), tree.rows.end(),
                     [](auto const& row) { return is_mpi_call(row.id); });
}

bool is_mpi_start_up(label const& id) { return is_mpi_call(id) && has(id, "MPI_Init"); }

bool waits_for_ranks(label const& id) {
  return is_mpi_call(id) && !is_own_io(id) && !is_mpi_start_up(id);
}

std::map<std::size_t, std::uint64_t> rank_waits(row_tree const& tree, rank_profile const& rank) {
  std::map<std::size_t, std::uint64_t> waits;
  if (auto const ns = rank.main_thread.paused.polling_ns; ns != 0) waits[row_tree::root] = ns;
  for (auto const& [row, measured] : rank.figures) {
    auto const ns =
        waits_for_ranks(tree.rows[row].id) ? measured.total_ns : measured.paused.polling_ns;
    if (ns != 0) waits[row] = ns;
  }
  return waits;
}

class time_splitter::tally {
 public:
  explicit tally(time_splitter const& splitter) : splitter_{splitter} {}

  void add(std::size_t index, statistics const& measured) {
    auto const& row = splitter_.tree_.rows[index];
    if (!is_range(row.of) || (measured.is_empty() && measured.self_ns == 0)) return;
    own_time& own = rows_[index];
    // Nothing nests in a start/end range, so all of its time is its own.
    own.ns += row.of == kind::push_pop ? measured.self_ns : measured.total_ns;
    own.gpu_wait_ns += measured.gpu.wait_ns;
    own.paused.add(measured.paused);
    own.calls += measured.count;
    own.main_calls += measured.on_main_thread;
    if (row.parent != row_tree::root) rows_[row.parent].inner_gpu_wait_ns += measured.gpu.wait_ns;
  }

  splits finish() const {
    splits result;
    for (auto const& [index, own] : rows_) {
      time_split& split = result[splitter_.shown_as_[index]];
      bool const waits = splitter_.in_mpi_[index] && !splitter_.in_own_io_[index];
      std::uint64_t const in_calls_ns = splitter_.in_mpi_[index] ? own.ns : 0;
      std::uint64_t const mpi_ns = waits ? own.ns : std::min(own.ns, own.paused.polling_ns);
      std::uint64_t const gpu_ns =
          std::min(own.ns - mpi_ns, elapsed(own.inner_gpu_wait_ns, own.gpu_wait_ns));
      split.work_ns += own.ns - mpi_ns - gpu_ns;
      split.own_gpu_wait_ns += gpu_ns;
      if (!waits) split.paused.add({own.paused.asleep_ns, own.paused.queued_ns, 0});
      split.calls += own.calls;
      split.main_calls += own.main_calls;
      if (mpi_ns + gpu_ns + in_calls_ns == 0) continue;
      for (std::size_t const outer : shown_path(index)) {
        result[outer].mpi_ns += mpi_ns;
        result[outer].in_mpi_calls_ns += in_calls_ns;
        result[outer].waiting_ns += mpi_ns + gpu_ns;
      }
    }
    return result;
  }

 private:
  struct own_time {
    std::uint64_t ns, gpu_wait_ns, inner_gpu_wait_ns, calls, main_calls;
    pauses paused;
  };

  std::set<std::size_t> shown_path(std::size_t index) const {
    std::set<std::size_t> path;
    for (; index != row_tree::root; index = splitter_.tree_.rows[index].parent) {
      path.insert(splitter_.shown_as_[index]);
    }
    return path;
  }

  time_splitter const& splitter_;
  std::unordered_map<std::size_t, own_time> rows_;
};

time_splitter::time_splitter(row_tree const& tree) : tree_{tree} {
  for (auto const& row : tree.rows) {
    bool const inside_call = row.parent != row_tree::root && in_mpi_[row.parent];
    in_mpi_.push_back(inside_call || (row.of == kind::push_pop && is_mpi_call(row.id)));
    in_own_io_.push_back(inside_call ? in_own_io_[row.parent] : is_own_io(row.id));
    shown_as_.push_back(shown_as_.size());
  }
}

time_splitter::time_splitter(row_tree const& tree, row_tree flat) : time_splitter{tree} {
  for (std::size_t& place : shown_as_) {
    place = flat.find_or_add(row_tree::root, tree.rows[place].of, tree.rows[place].id);
  }
}

time_splitter::splits time_splitter::of_all() const {
  tally sums{*this};
  for (std::size_t index = 0; index < tree_.rows.size(); ++index) {
    sums.add(index, tree_.rows[index].measured);
  }
  return sums.finish();
}

time_splitter::splits time_splitter::of(figures const& measurements) const {
  tally sums{*this};
  for (auto const& [row, measured] : measurements) sums.add(row, measured);
  return sums.finish();
}

std::uint64_t time_splitter::mpi_ns(figures const& measurements) const {
  std::uint64_t sum = 0;
  for (auto const& [row, measured] : measurements) {
    sum += in_mpi_[row] && !in_own_io_[row] ? measured.self_ns : measured.paused.polling_ns;
  }
  return sum;
}

}  // namespace x3d2::prof
