// What a forked child must not share with its parent.
//
// The kernel clears it in the child. Fork handlers would not do: the program's own may annotate
// before or after the recorder's, and _Fork and clone run none.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

namespace x3d2::prof::recorder {

struct recording;
class thread_log;
namespace gpu {
struct join_state;
}

/// All zero bytes at first.
struct fork_state {
  std::atomic<std::uint32_t> generation{0};  ///< Tells this process's logs from its ancestors'.
  std::atomic<recording*> current{nullptr};
  std::atomic<thread_log const*> main_log{nullptr};
  std::atomic<gpu::join_state*> gpu{nullptr};  ///< CUDA does not survive a fork.
  std::mutex cold_mutex;
};

inline fork_state before_attach;
inline fork_state* since_fork = &before_attach;

/// Moves `since_fork` to memory that a fork clears. False if there is none to be had.
bool watch_for_forks() noexcept;

/// Where the kernel does not, clears `since_fork` if the fork under way has made this a new
/// process.
void notice_fork() noexcept;

}  // namespace x3d2::prof::recorder
