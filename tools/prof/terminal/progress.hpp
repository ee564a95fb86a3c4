#pragma once

#include <chrono>
#include <string>

namespace x3d2::prof {

/// A line on standard error that says how far a long task is, and is erased at its end. It appears
/// only on a terminal, and only once the task has taken half a second.
class progress {
 public:
  explicit progress(std::string task = "", std::size_t files = 0);
  progress(progress const&) = delete;
  ~progress() { erase(); }

  /// Of the task's files.
  void count_one();

  /// For the parts of one file. With a `total` of zero, it shows the time so far.
  void show(char const* part, std::size_t done, std::size_t total);

  /// Makes way for a message. The line returns with a later file.
  void erase() noexcept;

 private:
  bool is_due();
  void print(std::string const& text);

  std::string task_;
  std::size_t files_, done_ = 0, shown_width_ = 0;
  bool on_terminal_;
  std::chrono::steady_clock::time_point begun_, due_;
};

}  // namespace x3d2::prof
