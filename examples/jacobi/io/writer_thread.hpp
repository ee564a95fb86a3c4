#pragma once

#include <pthread.h>

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace jacobi {

// Runs one task at a time beside the solver. There is no queue, so a slow disk makes the solver
// wait rather than use more memory. What a task throws is thrown again on the solver's thread.
class writer_thread {
 public:
  writer_thread() : thread_{[this] { serve(); }} {}

  ~writer_thread() {
    {
      std::lock_guard const lock{mutex_};
      stopping_ = true;
    }
    changed_.notify_all();
    thread_.join();
  }

  // Waits for the task before.
  void start(std::function<void()> task) {
    wait();
    std::lock_guard const lock{mutex_};
    task_ = std::move(task);
    changed_.notify_all();
  }

  void wait() {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [this] { return !task_; });
    if (failure_) std::rethrow_exception(failure_);
  }

  void throw_if_failed() {
    std::lock_guard const lock{mutex_};
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void serve() {
    pthread_setname_np(pthread_self(), "snapshot writer");  // profilers show this
    std::unique_lock lock{mutex_};
    while (true) {
      changed_.wait(lock, [this] { return task_ || stopping_; });
      if (!task_) return;
      lock.unlock();
      std::exception_ptr failure;
      try {
        task_();
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      failure_ = failure;
      task_ = nullptr;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> task_;
  std::exception_ptr failure_;
  bool stopping_ = false;
  std::thread thread_;  // last, as it uses the others
};

}  // namespace jacobi
