#include "terminal/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "formats/numbers.hpp"

namespace x3d2::prof {

using namespace std::chrono_literals;

progress::progress(std::string task, std::size_t files)
    : task_{std::move(task)},
      files_{files},
      on_terminal_{isatty(STDERR_FILENO) == 1},
      begun_{std::chrono::steady_clock::now()},
      due_{begun_ + 500ms} {}

void progress::count_one() {
  ++done_;
  if (!is_due()) return;
  print(formatted("{} {} of {} ({}%)", task_, count_text(done_), counted(files_, "file"),
                  100 * done_ / files_));
}

void progress::show(char const* part, std::size_t done, std::size_t total) {
  if (!is_due()) return;
  print(total == 0 ? formatted("{} ({} s)", part, (due_ - begun_) / 1s)
                   : formatted("{} ({}%)", part, 100 * done / total));
}

bool progress::is_due() {
  auto const now = std::chrono::steady_clock::now();
  if (!on_terminal_ || now < due_) return false;
  due_ = now + 100ms;
  return true;
}

void progress::print(std::string const& text) {
  shown_width_ = std::max(shown_width_, text.size());
  std::fprintf(stderr, "\r%-*s", static_cast<int>(shown_width_), text.c_str());
}

void progress::erase() noexcept {
  if (shown_width_ == 0) return;
  std::fprintf(stderr, "\r%*s\r", static_cast<int>(std::exchange(shown_width_, 0)), "");
}

}  // namespace x3d2::prof
