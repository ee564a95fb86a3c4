// The events of an export, process by process. Times count from the start of the capture.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "charging/events.hpp"
#include "nsight/database.hpp"
#include "nsight/report.hpp"

namespace x3d2::prof::nsight {

/// Each text once. The empty one is number zero.
class name_table {
 public:
  name_table() { add(""); }
  std::uint32_t add(std::string_view text);
  std::string const& operator[](std::uint32_t number) const { return texts_[number]; }

 private:
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, std::uint32_t> numbers_;
};

/// Something that a thread did for a while.
struct span {
  enum class type : std::uint8_t {
    push_pop,
    start_end,
    mark,
    mpi_call,
    cuda_call,
    stream_poll  ///< nsys records these without their thread.
  };

  std::uint64_t begin_ns, end_ns;
  type of;
  charging::outcome result = charging::outcome::done;
  bool is_open = false, has_payload = false;
  std::uint32_t thread = 0, name = 0;
  std::uint32_t id = 0;  ///< Of the domain; of a CUDA call; or of the stream that is polled.
  std::uint32_t category = 0;
  double payload = 0;
};

struct gpu_operation : charging::work {
  std::uint32_t name, stream;
  std::uint64_t bytes;
};

struct process_events {
  std::uint32_t id = 0;
  std::optional<int> rank;
  std::deque<span> spans;  ///< By their beginnings, with outer ones first.
  std::deque<gpu_operation> work;
  std::vector<charging::memory_change> memory;

  // Their names.
  std::map<std::uint32_t, std::uint32_t> domains, threads;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> categories;  ///< By domain too.
};

struct report_events {
  name_table names;
  std::map<std::uint64_t, process_events> processes;
  std::uint64_t duration_ns = 0;
};

report_events read_events(database const& from, progress_sink const& tell);

}  // namespace x3d2::prof::nsight
