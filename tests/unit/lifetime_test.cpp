// Annotation at odd moments: first use, signals, forks, and the ends of threads and processes.
#include "support.hpp"

#include "../support/counting_tool.hpp"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <thread>

namespace {

std::atomic<bool> tool_is_busy{false};
std::atomic<bool> tool_may_go_on{false};

void keep_the_tool_busy() {
  if (tool_is_busy.exchange(true)) return;
  while (!tool_may_go_on) std::this_thread::yield();
}

/// Forks while another thread is inside the tool, and returns the child's number of marks.
int marks_of_a_child_forked_meanwhile() {
  std::thread inside{[] { nvtx::mark("parent"); }};
  while (!tool_is_busy) std::this_thread::yield();
  pid_t const child = fork();
  if (child == 0) {
    nvtx::mark("child");
    _exit(static_cast<int>(counting_tool::marks));
  }
  int status = -1;
  waitpid(child, &status, 0);
  tool_may_go_on = true;
  inside.join();
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace

TEST(lifetime, nothing_is_read_or_started_before_first_use) {
  in_new_process({}, [] {
    nvtx::domain const early{"early"};
    nvtx::async_range const empty;
    setenv("X3D2_NVTX_FILTER", "-b", 1);
    EXPECT_TRUE(nvtx::enabled());
    counting_tool::attach();
    nvtx::mark(early, "a");
    nvtx::mark(early, "b");
    EXPECT_EQ(counting_tool::marks, 1);
  });
}

TEST(lifetime, switched_off_nvtx_is_not_started) {
  in_new_process({{"X3D2_NVTX", "0"}}, [] {
    counting_tool::attach();
    nvtx::push<io>("a");
    nvtx::pop<io>();
    EXPECT_EQ(counting_tool::start_ups, 0);
  });
}

TEST(lifetime, racing_first_calls_start_nvtx_once_and_lose_nothing) {
  in_new_process({}, [] {
    counting_tool::attach();
    counting_tool::during_start_up = [] {
      std::this_thread::sleep_for(std::chrono::milliseconds{20});
    };
    std::atomic<long> events{0};
    std::vector<std::thread> threads(8);
    for (auto& thread : threads) {
      thread = std::thread{[&] {
        { X3D2_NVTX_RANGE_IN(io, "first"); }
        nvtx::counter("first", 1);
        events += counting_tool::pushes + counting_tool::pops + counting_tool::marks;
      }};
    }
    for (auto& thread : threads) thread.join();
    EXPECT_EQ(counting_tool::start_ups, 1);
    EXPECT_EQ(counting_tool::registrations, 3);  // one domain, and the name in two
    EXPECT_EQ(events, 24);
  });
}

TEST(lifetime, a_child_forked_during_start_up_does_not_hang) {
  auto const body = [] {
    counting_tool::attach();
    counting_tool::during_start_up = keep_the_tool_busy;
    EXPECT_EQ(marks_of_a_child_forked_meanwhile(), 0);
  };
  in_new_process({}, body, one_warning("forked in the middle"));
}

TEST(lifetime, a_child_forked_while_the_lock_is_held_annotates) {
  in_new_process({}, [] {
    counting_tool::attach();
    counting_tool::during_registration = keep_the_tool_busy;
    EXPECT_EQ(marks_of_a_child_forked_meanwhile(), 1);
  });
}

TEST(lifetime, a_signal_handler_that_interrupts_the_library_neither_hangs_nor_unbalances) {
  in_new_process({}, [] {
    counting_tool::attach();
    std::signal(SIGUSR1, [](int) {
      nvtx::push("in the handler");
      nvtx::pop();
      nvtx::set_enabled(true);
    });
    counting_tool::during_start_up = counting_tool::during_registration = [] { raise(SIGUSR1); };
    { nvtx::scoped_range range{"interrupted"}; }
    EXPECT_EQ(std::pair(counting_tool::pushes, counting_tool::pops), std::pair(1L, 1L));
  });
}

TEST(lifetime, errno_survives_the_tool) {
  in_new_process({}, [] {
    counting_tool::attach();
    counting_tool::during_start_up = counting_tool::during_registration = [] { errno = EIO; };
    errno = EDOM;
    { nvtx::scoped_range range{"a"}; }
    EXPECT_EQ(errno, EDOM);
  });
}

TEST(lifetime, a_pending_cancellation_waits_for_the_library) {
  auto const body = [] {
    counting_tool::attach();
    counting_tool::during_start_up = counting_tool::during_registration = pthread_testcancel;
    static bool ran_on = false;
    // Not inlined, since AddressSanitizer never cleans a frame that a cancellation unwinds.
    static void (*const volatile annotate)() = [] {
      nvtx::mark("first");
      nvtx::pop();
      ran_on = true;
    };
    auto const cancel_itself = [](void*) -> void* {
      pthread_cancel(pthread_self());
      annotate();
      pthread_testcancel();
      return nullptr;
    };
    pthread_t thread{};
    void* result = nullptr;
    pthread_create(&thread, nullptr, cancel_itself, nullptr);
    pthread_join(thread, &result);
    EXPECT_TRUE(ran_on);
    EXPECT_EQ(result, PTHREAD_CANCELED);
  };
  in_new_process({}, body, one_warning("dropped a pop"));
}

TEST(lifetime, the_destructors_of_a_thread_annotate) {
  struct annotates {
    ~annotates() { nvtx::scoped_range range{"thread_local"}; }
  };
  spy watcher;
  pthread_key_t key{};
  pthread_key_create(&key, [](void*) { nvtx::scoped_range range{"key"}; });
  std::thread{[&] {
    thread_local annotates const local;
    pthread_setspecific(key, &local);
  }}.join();
  EXPECT_EQ(watcher.transcript(),
            (lines{"push thread_local", "pop thread_local", "push key", "pop key"}));
}

namespace {

bool annotate_after_unloading = false;

// The lowest priority runs last, after the library's own destructor.
__attribute__((destructor(101))) void last_words() {
  if (!annotate_after_unloading) return;
  { nvtx::scoped_range range{"sent"}; }
  nvtx::set_enabled(false);
  { nvtx::scoped_range range{"unsent"}; }
  std::fprintf(stderr, "%ld %ld", counting_tool::pushes, counting_tool::pops);
}

}  // namespace

TEST(lifetime, the_last_destructor_of_a_process_annotates) {
  auto const body = [] {
    counting_tool::attach();
    nvtx::mark("first use");
    annotate_after_unloading = true;
  };
  in_new_process({}, body, ::testing::StrEq("1 1"));
}
