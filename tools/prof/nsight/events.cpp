#include "nsight/events.hpp"

#include <algorithm>
#include <set>

namespace x3d2::prof::nsight {
namespace {

constexpr char const* nvtx_table = "NVTX_EVENTS";
constexpr char const* call_table = "CUPTI_ACTIVITY_KIND_RUNTIME";
constexpr char const* sync_table = "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION";
constexpr char const* kernel_table = "CUPTI_ACTIVITY_KIND_KERNEL";
constexpr char const* copy_table = "CUPTI_ACTIVITY_KIND_MEMCPY";

// Values of eventType. Those of an NVTXT file are read alike.
enum nvtx_event {
  category_named = 33,
  mark_made = 34,
  thread_named = 39,
  push_pop_range = 59,
  start_end_range = 60,
  file_mark = 65,
  file_push_pop_range = 70,
  file_start_end_range = 71,
  domain_created = 75
};

std::uint32_t word_in(database::row const& from, int column) {
  return static_cast<std::uint32_t>(from.integer(column));
}

std::uint64_t natural_in(database::row const& from, int column) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(from.integer(column), 0));
}

// A global id has 24 bits of a thread, under 24 of a process, under those of a machine.
constexpr unsigned id_bits = 24;

std::uint32_t thread_in(database::row const& from, int column) {
  return word_in(from, column) % (1U << id_bits);
}

class event_reader {
 public:
  event_reader(database const& from, progress_sink const& tell) : from_{from}, tell_{tell} {
    for (char const* table : {nvtx_table, call_table, sync_table, kernel_table, copy_table}) {
      rows_ += from.size_of(table);
    }
  }

  report_events read() {
    from_.read("StringIds", {"id", "value"}, [&](database::row const& each) {
      strings_[each.integer(0)] = found_.names.add(each.text(1));
    });
    from_.read("ANALYSIS_DETAILS", {"duration", "startTime?"}, [&](database::row const& each) {
      found_.duration_ns = natural_in(each, 0);
      start_since_boot_ns_ = natural_in(each, 1);
    });
    read_nvtx();
    read_mpi();
    read_calls();
    read_work();
    read_memory();
    from_.read("ThreadNames", {"globalTid", "nameId"}, [&](database::row const& each) {
      auto const known = found_.processes.find(natural_in(each, 0) >> id_bits);
      if (known == found_.processes.end()) return;
      known->second.threads.emplace(thread_in(each, 0), string_in(each, 1));
    });
    for (auto& [id, process] : found_.processes) put_in_order(process);
    return std::move(found_);
  }

 private:
  void read_table(char const* table, std::vector<std::string> const& columns,
                  std::function<void(database::row const&)> const& take) {
    from_.read(table, columns, [&](database::row const& each) {
      if (++rows_read_ % 4096 == 0) tell_("Reading the report", std::min(rows_read_, rows_), rows_);
      take(each);
    });
  }

  process_events& process_in(database::row const& each, int column) {
    std::uint64_t const id = natural_in(each, column) >> id_bits;
    process_events& found = found_.processes[id];
    found.id = id % (1U << id_bits);
    return found;
  }

  std::uint32_t string_in(database::row const& each, int column) const {
    auto const found = each.is_null(column) ? strings_.end() : strings_.find(each.integer(column));
    return found == strings_.end() ? 0 : found->second;
  }

  // The first three columns are the start, the end and the global id. A range that began just
  // before the capture is moved, so that it keeps its length.
  span& add_span(database::row const& each, span::type of) {
    std::int64_t const begin = each.integer(0), end = each.integer(1);
    std::uint64_t const begin_ns = natural_in(each, 0);
    std::uint64_t const ns =
        static_cast<std::uint64_t>(std::max(begin, end)) - static_cast<std::uint64_t>(begin);
    span& added = process_in(each, 2).spans.emplace_back(span{begin_ns, begin_ns + ns, of});
    added.thread = thread_in(each, 2);
    return added;
  }

  // nsys 2026.1 gives the times of an open range on the system's clock, so that it seems to last
  // for as long as the machine has been up.
  bool is_since_boot(std::uint64_t ns) const {
    return start_since_boot_ns_ / 2 > found_.duration_ns && ns >= start_since_boot_ns_ &&
           ns - start_since_boot_ns_ <= found_.duration_ns;
  }

  void read_nvtx() {
    enum { type = 3, text, text_id, domain, category, large_payload, payload };
    std::uint64_t last_ns = 0;
    std::vector<span*> endless;
    auto const take = [&](database::row const& each) {
      last_ns = std::max({last_ns, natural_in(each, 0), natural_in(each, 1)});
      std::uint32_t name = string_in(each, text_id);
      if (name == 0) name = found_.names.add(each.text(text));
      span::type of = span::type::mark;
      switch (each.integer(type)) {
        case domain_created:
          process_in(each, 2).domains.emplace(word_in(each, domain), name);
          return;
        case category_named:
          process_in(each, 2).categories[{word_in(each, domain), word_in(each, category)}] = name;
          return;
        case thread_named:
          process_in(each, 2).threads[thread_in(each, 2)] = name;
          return;
        case push_pop_range:
        case file_push_pop_range:
          of = span::type::push_pop;
          break;
        case start_end_range:
        case file_start_end_range:
          of = span::type::start_end;
          break;
        case mark_made:
        case file_mark:
          break;
        default:
          return;
      }
      span& added = add_span(each, of);
      added.name = name;
      added.id = word_in(each, domain);
      added.category = word_in(each, category);
      added.has_payload = !each.is_null(large_payload) || !each.is_null(payload);
      if (added.has_payload) {
        added.payload =
            each.real(payload) +
            static_cast<double>(static_cast<std::uint64_t>(each.integer(large_payload)));
      }
      if (of == span::type::mark) return;
      if (each.is_null(1)) endless.push_back(&added);
      // nsys itself ends a range with the capture.
      if (is_since_boot(added.end_ns)) {
        if (is_since_boot(added.begin_ns)) added.begin_ns -= start_since_boot_ns_;
        added.end_ns = std::max(added.begin_ns, found_.duration_ns);
      }
      added.is_open = each.is_null(1) || added.end_ns == found_.duration_ns;
    };
    read_table(
        nvtx_table,
        {"start", "end", "globalTid", "eventType", "text", "textId?", "domainId?", "category?",
         "uint64Value?", "int64Value?doubleValue?uint32Value?int32Value?floatValue?"},
        take);
    for (span* each : endless) each->end_ns = last_ns;  // As in nvtx_sum.
  }

  void read_mpi() {
    // A call has a row for each of its requests.
    for (char const* table : {"MPI_COLLECTIVES_EVENTS", "MPI_OTHER_EVENTS", "MPI_P2P_EVENTS",
                              "MPI_START_WAIT_EVENTS"}) {
      std::map<std::int64_t, std::int64_t> latest_start;
      read_table(table, {"start", "end", "globalTid", "textId"}, [&](database::row const& each) {
        auto& start = latest_start.try_emplace(each.integer(2), -1).first->second;
        if (std::exchange(start, each.integer(0)) == each.integer(0)) return;
        add_span(each, span::type::mpi_call).name = string_in(each, 3);
      });
    }
    from_.read("MPI_RANKS", {"globalTid", "rank"}, [&](database::row const& each) {
      process_in(each, 0).rank = static_cast<int>(natural_in(each, 1) % INT32_MAX);
    });
  }

  void read_calls() {
    constexpr std::int64_t not_ready = 600;
    std::map<process_events const*, std::vector<std::uint32_t>> traced;
    read_table(call_table, {"start", "end", "globalTid", "correlationId", "nameId", "returnValue"},
               [&](database::row const& each) {
                 span& call = add_span(each, span::type::cuda_call);
                 call.id = word_in(each, 3);
                 call.name = string_in(each, 4);
                 if (each.integer(5) == not_ready) call.result = charging::outcome::not_ready;
                 traced[&process_in(each, 2)].push_back(call.id);
               });
    for (auto& [process, ids] : traced) std::sort(ids.begin(), ids.end());
    // By default nsys leaves cudaStreamQuery out of the calls, but it still has a row here.
    read_table(sync_table, {"start", "end", "globalPid", "correlationId", "streamId"},
               [&](database::row const& each) {
                 auto const& ids = traced[&process_in(each, 2)];
                 if (std::binary_search(ids.begin(), ids.end(), word_in(each, 3))) return;
                 span& poll = add_span(each, span::type::stream_poll);
                 poll.id = word_in(each, 4);
                 poll.result = charging::outcome::not_ready;
               });
  }

  // `describe` gets the columns of `more` from number 7 on, and says whether to keep the work.
  template <class Describe>
  void read_work(char const* table, kind of, std::vector<std::string> more, Describe describe) {
    more.insert(more.begin(), {"start", "end", "globalPid", "correlationId", "deviceId", "streamId",
                               "graphNodeId?"});
    read_table(table, more, [&](database::row const& each) {
      // A node's id has that of its graph in its upper half.
      gpu_operation ran{{word_in(each, 3), of, natural_in(each, 0), natural_in(each, 1),
                         word_in(each, 4), static_cast<std::uint32_t>(natural_in(each, 6) >> 32)},
                        0,
                        word_in(each, 5),
                        0};
      if (ran.end_ns != 0) ran.begin_ns = std::max<std::uint64_t>(ran.begin_ns, 1);
      if (describe(each, ran)) process_in(each, 2).work.push_back(ran);
    });
  }

  void read_work() {
    read_work(kernel_table, kind::kernel, {"mangledName?", "demangledName"},
              [&](database::row const& each, gpu_operation& ran) {
                ran.name = string_in(each, each.is_null(7) ? 8 : 7);
                return true;
              });
    read_work(copy_table, kind::copy, {"bytes", "copyKind", "srcKind?", "dstKind?"},
              [&](database::row const& each, gpu_operation& ran) {
                constexpr std::uint64_t first_page_migration = 11;
                auto const is_pageable = [&](int column) {
                  return !each.is_null(column) && each.integer(column) == 0;
                };
                std::uint64_t const direction = natural_in(each, 8);
                ran.name = found_.names.add(charging::copy_name(direction));
                ran.bytes = natural_in(each, 7);
                if (charging::is_between_host_and_device(direction) &&
                    (is_pageable(9) || is_pageable(10))) {
                  ran.pageable_bytes = ran.bytes;
                }
                return direction < first_page_migration;
              });
    read_work("CUPTI_ACTIVITY_KIND_MEMSET", kind::memset, {"bytes"},
              [&](database::row const& each, gpu_operation& ran) {
                ran.name = found_.names.add("memset");
                ran.bytes = natural_in(each, 7);
                return true;
              });
    read_work("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", kind::graph, {"graphId"},
              [&](database::row const& each, gpu_operation& ran) {
                ran.name = found_.names.add("CUDA graph");
                ran.graph = word_in(each, 7);
                return true;
              });
  }

  void read_memory() {
    std::set<std::int64_t> const on_device{2, 3, 5};  // Plain, an array, and a module's variables.
    read_table("CUDA_GPU_MEMORY_USAGE_EVENTS",
               {"start", "address", "globalPid", "bytes", "memKind", "memoryOperationType"},
               [&](database::row const& each) {
                 if (on_device.count(each.integer(4)) == 0) return;
                 process_in(each, 2).memory.push_back({0, natural_in(each, 0), natural_in(each, 1),
                                                       natural_in(each, 3), each.integer(5) != 0});
               });
  }

  void put_in_order(process_events& process) {
    auto const is_earlier = [](span const& left, span const& right) {
      return std::tie(left.begin_ns, right.end_ns) < std::tie(right.begin_ns, left.end_ns);
    };
    // The rows of each table are in order as a rule.
    constexpr int tables = 8;
    auto const first = process.spans.begin(), last = process.spans.end();
    auto sorted = first;
    for (int table = 0; table < tables && sorted != last; ++table) {
      auto const more = std::is_sorted_until(sorted, last, is_earlier);
      std::inplace_merge(first, std::exchange(sorted, more), more, is_earlier);
    }
    if (sorted != last) std::stable_sort(first, last, is_earlier);
    for (span const& each : process.spans) {
      found_.duration_ns = std::max(found_.duration_ns, each.end_ns);
    }
  }

  database const& from_;
  progress_sink const& tell_;
  std::size_t rows_ = 0, rows_read_ = 0;
  std::uint64_t start_since_boot_ns_ = 0;
  std::unordered_map<std::int64_t, std::uint32_t> strings_;
  report_events found_;
};

}  // namespace

std::uint32_t name_table::add(std::string_view text) {
  if (auto const known = numbers_.find(text); known != numbers_.end()) return known->second;
  auto const number = static_cast<std::uint32_t>(texts_.size());
  return numbers_[texts_.emplace_back(text)] = number;
}

report_events read_events(database const& from, progress_sink const& tell) {
  return event_reader{from, tell}.read();
}

}  // namespace x3d2::prof::nsight
