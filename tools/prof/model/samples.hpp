// CPU samples: by range and place in the code, by call stack, and by thread.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/row_tree.hpp"
#include "model/source_frame.hpp"

namespace x3d2::prof {

struct sampled_range {
  call_path path;              ///< Of the innermost open range. Empty outside all ranges.
  bool other_threads = false;  ///< The range is the main thread's, and the samples are not.

  bool operator<(sampled_range const& other) const;
};

struct code_location {
  std::string module;                ///< Empty if it is not known.
  std::vector<source_frame> frames;  ///< A function, then each that it was inlined into.
  bool system_time = false;  ///< Spent in the kernel, in this code's system calls and page faults.

  bool operator<(code_location const& other) const;
};

/// Time and not counts, since the nodes of a job may sample at different rates.
using ns_by_location = std::map<code_location, std::uint64_t>;

/// A function as the linker knows it. Copies share their text, since stacks repeat it so often.
class sampled_function {
 public:
  sampled_function(std::string module, std::string name)
      : text_{std::make_shared<text const>(std::move(module), std::move(name))} {}

  std::string const& module() const { return text_->first; }
  std::string const& name() const { return text_->second; }  ///< Empty without a symbol.

  bool operator<(sampled_function const& other) const {
    return text_ != other.text_ && *text_ < *other.text_;
  }

 private:
  using text = std::pair<std::string, std::string>;
  std::shared_ptr<text const> text_;
};

struct sampled_stack {
  sampled_range range;
  std::vector<sampled_function> functions;  ///< Outermost first, and never empty.
  bool system_time = false;
  bool cut_short = false;  ///< The outermost function has callers that were not found.

  bool operator<(sampled_stack const& other) const;
};

using ns_by_stack = std::map<sampled_stack, std::uint64_t>;

/// A thread that waits by spinning uses CPU time as one that works does.
enum class activity { work, mpi_wait, openmp_wait };
inline constexpr std::array activity_names{"work", "mpi_wait", "openmp_wait"};

struct activity_times {
  std::array<std::uint64_t, activity_names.size()> ns{};

  std::uint64_t& operator[](activity of) { return ns[static_cast<std::size_t>(of)]; }
  std::uint64_t operator[](activity of) const { return ns[static_cast<std::size_t>(of)]; }
  std::uint64_t total_ns() const { return ns[0] + ns[1] + ns[2]; }
};

struct sampled_thread {
  std::optional<int> rank;
  std::int64_t process = 0, thread = 0;  ///< Zero for all threads past the limit on their number.
  std::string name{};

  bool operator<(sampled_thread const& other) const;
};

/// A part of one thread's CPU time.
struct thread_part {
  sampled_range range;
  activity doing = activity::work;
  std::optional<sampled_function> function{};  ///< Only for work, and 1 % of the thread's time.

  bool operator<(thread_part const& other) const;
};

using ns_by_part = std::map<thread_part, std::uint64_t>;

struct cpu_samples {
  std::uint64_t period_ns = 0;  ///< Zero if the run was not sampled.
  std::map<sampled_range, ns_by_location> ranges;

  /// These two lack the samples that were not unwound. stacks_of() makes up for those.
  ns_by_stack stacks{};
  std::map<sampled_thread, ns_by_part> threads{};

  void merge(cpu_samples const& other);
  std::uint64_t count_of(std::uint64_t ns) const { return (ns + period_ns / 2) / period_ns; }
  ns_by_location in_all_ranges() const;

  /// With each path replaced. The samples of a path that gets none are left out.
  cpu_samples with_paths(std::function<std::optional<call_path>(call_path const&)> const& of) const;

  /// Each path cut down to its innermost name.
  cpu_samples flattened() const;
};

/// Drops the innermost frames that lie in the headers of the compiler or the system, so that the
/// time of `std::vector::operator[]` goes to the line that calls it.
std::vector<source_frame> from_own_code(std::vector<source_frame> frames);

std::uint64_t total_ns(ns_by_location const& times);

struct hot_line {
  source_frame at;
  source_frame inlined_at;  ///< Has no line unless `at` was inlined.
  std::uint64_t ns;
};

/// A function as the linker knows it, with all that was inlined into it.
struct hot_function {
  std::string module, name;
  bool system_time = false;  ///< A function's system time is listed apart from its own.
  std::uint64_t ns = 0;
  std::vector<hot_line> lines;  ///< Hottest first.
};

/// Hottest first.
std::vector<hot_function> hot_functions(ns_by_location const& times);

/// Modules that hold 5 % of the time and have no lines for most of it.
std::vector<std::string> modules_without_lines(ns_by_location const& times);

/// False for the system's own libraries and programs, which the user cannot rebuild.
bool is_users_module(std::string const& module);

inline bool is_profilers_module(std::string const& module) {
  return module.find("/libx3d2-prof-") != std::string::npos;
}

}  // namespace x3d2::prof
