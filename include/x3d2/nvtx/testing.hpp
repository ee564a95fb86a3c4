// SPDX-License-Identifier: BSD-3-Clause
// A spy for tests of your own annotations; link x3d2::nvtx_testing. It is an ordinary NVTX tool, so
// it sees what a profiler would: raw NVTX calls too, and those of shared libraries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <variant>
#include <vector>

#pragma GCC visibility push(default)
namespace x3d2::nvtx::testing {

enum class event_kind { push, pop, start, end, mark, counter };

enum class payload_unit { none, bytes, flops };

using number = std::variant<std::monostate, std::int64_t, std::uint64_t, double>;

/// A named value of a structured payload.
struct field {
  std::string name;
  std::variant<std::int64_t, std::uint64_t, double, std::string> value;

  friend bool operator==(field const& left, field const& right) {
    return left.name == right.name && left.value == right.value;
  }
  friend bool operator!=(field const& left, field const& right) { return !(left == right); }

  friend std::ostream& operator<<(std::ostream& out, field const& shown) {
    std::visit([&](auto const& held) { out << shown.name << '=' << held; }, shown.value);
    return out;
  }
};

/// One NVTX call. A pop or an end bears the name of the range that it closes.
struct event {
  event_kind kind = event_kind::mark;
  std::string name;
  std::string domain;  ///< empty for the default domain
  std::thread::id thread;
  int thread_number = 0;  ///< unlike `thread`, never reused
  bool registered = false;
  std::optional<std::uint32_t> color;
  std::uint32_t category = 0;
  number payload;
  std::uint64_t range_id = 0;  ///< of a start or an end
  std::string file;            ///< of its call site in x3d2-nvtx; empty if unknown
  unsigned line = 0;
  payload_unit unit = payload_unit::none;
  std::string category_name{};  ///< empty if the category had none by then
  std::string thread_name{};    ///< what NVTX had been told by then; else empty
  std::vector<field> fields{};  ///< a `range` also has those of the call that closed it
};

/// A push or a start, and what became of it.
struct range : event {
  std::size_t depth = 0;              ///< how many ranges of its thread and domain enclose it
  std::optional<std::size_t> parent;  ///< the innermost of those, as an index into `spy::ranges`
  bool closed = false;
};

/// A check's outcome and, if it failed, why. GoogleTest's EXPECT_TRUE prints the message.
struct [[nodiscard]] verdict {
  bool passed = true;
  std::string message;

  explicit operator bool() const noexcept { return passed; }

  template <class AssertionResult,
            class = decltype(std::declval<AssertionResult const&>().failure_message())>
  operator AssertionResult() const {
    return AssertionResult{passed} << message;
  }

  friend std::ostream& operator<<(std::ostream& out, verdict const& outcome) {
    return out << (outcome.passed ? "passed" : outcome.message);
  }
};

/// Records the NVTX calls of all threads for as long as it lives.
///
/// With no `domain` argument, a name may be spelled `name@domain`. If the spy saw a name of just
/// that spelling in the default domain, it means that one; so does `name\@part`, always.
class spy {
 public:
  /// Throws std::runtime_error, with the message of `available`, rather than miss events.
  spy();
  ~spy();
  spy(spy const&) = delete;
  spy& operator=(spy const&) = delete;

  /// Fails if another tool holds NVTX, or NVTX started somewhere before the spy was loaded.
  static verdict available();

  /// Forgets what has happened so far.
  void clear();

  [[nodiscard]] std::vector<event> events() const;
  [[nodiscard]] std::vector<range> ranges() const;

  /// The events as words, such as "push step", "mark saved@io" and "pop step".
  [[nodiscard]] std::vector<std::string> transcript() const;

  /// The names given to threads, in order.
  [[nodiscard]] std::vector<std::string> thread_names() const;

  /// How many ranges, marks and counter samples had this name.
  [[nodiscard]] std::size_t count(std::string_view name, std::string_view domain = {}) const;

  verdict saw(std::string_view name, std::size_t times, std::string_view domain = {}) const;

  /// There is a range `inner`, and each lies within a range `outer` of its thread, at any depth.
  verdict nested(std::string_view outer, std::string_view inner,
                 std::string_view domain = {}) const;

  /// On every thread and in every domain, each range was closed, and nothing else was.
  verdict balanced() const;

 private:
  std::size_t first_event_;
};

}  // namespace x3d2::nvtx::testing
#pragma GCC visibility pop
