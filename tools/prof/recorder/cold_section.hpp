#pragma once

#include <pthread.h>

#include <cerrno>
#include <mutex>

namespace x3d2::prof::recorder {

/// Keeps the recorder's system calls from changing the program's errno or cancelling its thread.
class unobtrusive {
 public:
  unobtrusive() noexcept { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_); }
  unobtrusive(unobtrusive const&) = delete;
  ~unobtrusive() {
    pthread_setcancelstate(cancel_state_, nullptr);
    errno = errno_;
  }

 private:
  int errno_ = errno;
  int cancel_state_ = 0;
};

/// The recorder's one lock, taken only when a name, path or thread is new. It is not recursive.
inline std::mutex cold_mutex;

class cold_section {
  unobtrusive quiet_;
  std::lock_guard<std::mutex> lock_{cold_mutex};
};

}  // namespace x3d2::prof::recorder
