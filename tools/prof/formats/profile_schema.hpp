// What the writer and the reader of stored profiles must agree on. Keys are only ever added.
#pragma once

#include <array>
#include <cstdint>

#include "model/profile.hpp"

namespace x3d2::prof {

namespace schema {

inline constexpr std::uint64_t version = 1;

// In the order of their enumerations.
inline constexpr std::array kind_names{"push_pop", "start_end", "mark",   "counter",
                                       "kernel",   "copy",      "memset", "graph"};
inline constexpr std::array ending_names{"running", "exited", "signalled", "vanished",
                                         "unrecorded"};
inline constexpr std::array unit_names{"", "bytes", "flops"};

inline constexpr std::array row_sections{"ranges", "marks", "counters", "gpu_work"};

constexpr std::size_t section_of(kind of) {
  return is_range(of) ? 0 : of == kind::mark ? 1 : of == kind::counter ? 2 : 3;
}

template <class Owner, class Value>
struct field {
  char const* key;
  Value Owner::*member;
};

/// A row's figures that are left out when they are zero.
using row_figure = field<statistics, std::uint64_t>;
inline constexpr std::array optional_figures{
    row_figure{"open", &statistics::open},
    row_figure{"on_main_thread", &statistics::on_main_thread},
    row_figure{"slower_callers_ns", &statistics::slower_callers_ns},
    row_figure{"recursions", &statistics::recursions},
};

inline constexpr std::array pause_figures{figure<pauses>{&pauses::asleep_ns, "asleep_ns"},
                                          figure<pauses>{&pauses::queued_ns, "queued_ns"},
                                          figure<pauses>{&pauses::polling_ns, "polling_ns"}};

/// A run's flags that are left out when they are false.
using run_flag = field<run_description, bool>;
inline constexpr std::array optional_flags{
    run_flag{"incomplete", &run_description::incomplete},
    run_flag{"mpi", &run_description::mpi},
    run_flag{"numbered", &run_description::numbered},
};

inline constexpr char const* start_format = "%Y-%m-%dT%H:%M:%SZ";

/// How a note begins in a profile that is incomplete. The first release had no key for that.
inline constexpr char const* incomplete_note = "The profile is incomplete";

}  // namespace schema

}  // namespace x3d2::prof
