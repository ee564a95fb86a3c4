// Does what a sampler could upset, and fails if anything differs from a run without one.
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "burn.h"

#define CHECK(condition) ((condition) ? void() : fail(#condition))

[[noreturn]] void fail(char const* condition) {
  std::perror(condition);
  _exit(1);
}

[[gnu::noinline]] void before() { FOR_MILLISECONDS(100) SPIN() }
[[gnu::noinline]] void after() { FOR_MILLISECONDS(101) SPIN() }
[[gnu::noinline]] void in_child() { FOR_MILLISECONDS(102) SPIN() }

namespace {

std::atomic<int> signals_seen;
void count_signal(int) { ++signals_seen; }

sigset_t all_signals() {
  sigset_t all;
  sigfillset(&all);
  return all;
}

void await_success(pid_t child) {
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

// The poll and the read spend their time in the kernel, which is where most ticks then fall.
void system_calls(char**) {
  std::atomic<bool> done{false};
  std::thread busy{[&] {
    while (!done) SPIN()
  }};
  std::array<int, 2> ends{};
  CHECK(pipe(ends.data()) == 0);
  std::vector<pollfd> silent(500, pollfd{ends[0], POLLIN, 0});
  std::vector<char> buffer(32U << 20);
  int const zeros = open("/dev/zero", O_RDONLY), events = epoll_create1(0);
  timespec const moment{0, 20'000};
  FOR_MILLISECONDS(150) CHECK(poll(silent.data(), silent.size(), 0) == 0);
  FOR_MILLISECONDS(100)
  CHECK(read(zeros, buffer.data(), buffer.size()) == static_cast<long>(buffer.size()));
  for (int round = 0; round < 50; ++round) {
    FOR_MILLISECONDS(1) CHECK(poll(silent.data(), silent.size(), 0) == 0);
    epoll_event event{};
    CHECK(nanosleep(&moment, nullptr) == 0);
    CHECK(poll(silent.data(), silent.size(), 1) == 0);
    CHECK(epoll_wait(events, &event, 1, 1) == 0);
  }
  CHECK(usleep(200'000) == 0);
  done = true;
  busy.join();
}

void blocked_then_waiting(char**) {
  sigset_t const all = all_signals();
  sigset_t none;
  sigemptyset(&none);
  timespec const moment{0, 1'000'000};
  CHECK(sigprocmask(SIG_SETMASK, &all, nullptr) == 0);
  before();
  CHECK(sigtimedwait(&all, nullptr, &moment) == -1 && errno == EAGAIN);
  after();
  CHECK(pselect(0, nullptr, nullptr, nullptr, &moment, &none) == 0);
}

void fork_and_exec(char** words) {
  before();
  pid_t const child = fork();
  if (child == 0) {
    std::thread{in_child}.join();
    in_child();
    _exit(0);
  }
  await_success(child);
  CHECK(std::system("exit 0") == 0);
  execl(words[0], words[0], "exec_chain", nullptr);
  fail("execl");
}

// Ticks fall inside some of these execs. The last program runs without the sampler.
void exec_chain(char** words) {
  int const step = words[2] ? std::atoi(words[2]) : 0;
  if (step < 40) execl(words[0], words[0], words[1], std::to_string(step + 1).c_str(), nullptr);
  after();
  unsetenv("LD_PRELOAD");
  execl(words[0], words[0], "no_timer_left", nullptr);
  fail("execl");
}

void no_timer_left(char**) {
  std::signal(SIGURG, count_signal);
  in_child();
  CHECK(signals_seen == 0);
}

// A sample may fall while malloc or the loader holds its lock, or while the thread is cancelled.
void locks(char** words) {
  auto const churn = [&] {
    FOR_MILLISECONDS(200) {
      void* const library = dlopen(words[2], RTLD_NOW);
      CHECK(library && dlclose(library) == 0);
      for (std::size_t bytes = 1; bytes < 100'000; bytes *= 2) {
        void* volatile const memory = std::malloc(bytes);
        std::free(memory);
      }
    }
  };
  std::thread other{churn};
  churn();
  other.join();
  for (int round = 0; round < 100; ++round) {
    pthread_t thread{};
    pthread_create(
        &thread, nullptr,
        [](void*) -> void* {
          for (;;) poll(nullptr, 0, 0);
        },
        nullptr);
    usleep(1000);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, nullptr) == 0);
  }
}

[[gnu::noinline]] void throw_from(int depth) {
  std::string const cleaned_up(100, 'x');
  if (depth == 0) throw std::runtime_error{cleaned_up};
  throw_from(depth - 1);
}

// The program's own unwinder is at work, while other threads load libraries and fork.
void exceptions_and_forks(char** words) {
  std::thread loader{[&] {
    FOR_MILLISECONDS(200) CHECK(dlclose(dlopen(words[2], RTLD_NOW)) == 0);
  }};
  std::thread thrower{[] {
    FOR_MILLISECONDS(200) {
      try {
        throw_from(10);
      } catch (std::runtime_error const& error) {
        CHECK(std::strlen(error.what()) == 100);
      }
    }
  }};
  for (int round = 0; round < 20; ++round) {
    pid_t const child = fork();
    if (child == 0) {
      FOR_MILLISECONDS(8){SPIN()} _exit(0);
    }
    await_success(child);
  }
  loader.join();
  thrower.join();
}

// It has a guard page at each end.
stack_t guarded_stack(std::size_t bytes) {
  constexpr std::size_t guard = 64U << 10;
  char* const memory =
      static_cast<char*>(mmap(nullptr, 3 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  CHECK(mprotect(memory + guard, bytes, PROT_READ | PROT_WRITE) == 0);
  return {memory + guard, 0, bytes};
}

void small_thread(char**) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  CHECK(pthread_attr_setstacksize(&attributes, static_cast<std::size_t>(PTHREAD_STACK_MIN)) == 0);
  auto const fills_half = [](void*) -> void* {
    std::array<char, 8U << 10> used{};
    after();
    __asm__ volatile("" : : "r"(used.data()) : "memory");
    return nullptr;
  };
  pthread_t thread{};
  CHECK(pthread_create(&thread, &attributes, fills_half, nullptr) == 0 &&
        pthread_join(thread, nullptr) == 0);
}

void small_fiber(char**) {
  ucontext_t own{}, other{};
  getcontext(&other);
  other.uc_stack = guarded_stack(2U << 10);
  other.uc_link = &own;
  makecontext(&other, after, 0);
  CHECK(swapcontext(&own, &other) == 0);
}

void own_signal_stack(char**) {
  static stack_t const own = guarded_stack(8U << 10);
  stack_t seen{};
  CHECK(sigaltstack(&own, &seen) == 0 && seen.ss_flags == SS_DISABLE && seen.ss_size == 0);
  struct sigaction action {
  }, old{};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = [](int) {
    std::array<char, 2U << 10> used{};
    in_child();
    CHECK(static_cast<std::size_t>(used.data() - static_cast<char*>(own.ss_sp)) < own.ss_size);
  };
  CHECK(sigaction(SIGUSR1, &action, nullptr) == 0 && sigaction(SIGUSR1, nullptr, &old) == 0);
  CHECK(sigismember(&old.sa_mask, SIGURG) == 0 && sigismember(&old.sa_mask, SIGSTKFLT) == 0);
  before();
  CHECK(raise(SIGUSR1) == 0);

  // Where the kernel takes so small a stack, no signal's frame may be put on it.
  stack_t const tiny = guarded_stack(2U << 10), none{nullptr, SS_DISABLE, 0};
  sigaltstack(&tiny, nullptr);
  FOR_MILLISECONDS(20){SPIN()} CHECK(sigaltstack(&none, nullptr) == 0);
  CHECK(sigaltstack(nullptr, &seen) == 0 && seen.ss_flags == SS_DISABLE);
  after();
}

void profiling_timer(char**) {
  std::signal(SIGPROF, count_signal);
  itimerval const times{{0, 10'000}, {0, 10'000}};
  CHECK(setitimer(ITIMER_PROF, &times, nullptr) == 0);
  after();
  CHECK(signals_seen >= 1 && signals_seen <= 22);
}

void resets_signals(char**) {
  struct sigaction old {};
  CHECK(sigaction(SIGURG, nullptr, &old) == 0 && old.sa_handler == SIG_DFL);
  CHECK(std::signal(SIGURG, SIG_IGN) == SIG_DFL && std::signal(SIGURG, SIG_DFL) == SIG_IGN);
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  after();
}

// A second thread is busy throughout, so its timer must go too.
void own_handler(char** words) {
  std::atomic<bool> done{false};
  std::thread busy{[&] {
    while (!done) SPIN()
  }};
  before();
  if (std::string const how = words[2]; how == "sigaction") {
    struct sigaction action {
    }, old{};
    action.sa_handler = count_signal;
    CHECK(sigaction(SIGURG, &action, &old) == 0 && old.sa_handler == SIG_DFL);
  } else {
    auto* const set = reinterpret_cast<decltype(&signal)>(dlsym(RTLD_DEFAULT, how.c_str()));
    CHECK(set(SIGURG, count_signal) == SIG_DFL);
  }
  after();
  std::thread{after}.join();
  done = true;
  busy.join();
  CHECK(signals_seen == 0 && raise(SIGURG) == 0 && signals_seen == 1);
}

void own_sigwait(char**) {
  before();
  sigset_t urgent;
  sigemptyset(&urgent);
  sigaddset(&urgent, SIGURG);
  CHECK(pthread_sigmask(SIG_BLOCK, &urgent, nullptr) == 0);
  after();
  timespec const at_once{};
  CHECK(sigtimedwait(&urgent, nullptr, &at_once) == -1);
  CHECK(raise(SIGURG) == 0 && sigtimedwait(&urgent, nullptr, &at_once) == SIGURG);
}

}  // namespace

int main(int, char** words) {
  std::map<std::string, void (*)(char**)> const scenes{
      {"system_calls", system_calls},
      {"blocked_then_waiting", blocked_then_waiting},
      {"fork_and_exec", fork_and_exec},
      {"exec_chain", exec_chain},
      {"no_timer_left", no_timer_left},
      {"locks", locks},
      {"profiling_timer", profiling_timer},
      {"resets_signals", resets_signals},
      {"own_handler", own_handler},
      {"own_sigwait", own_sigwait},
      {"exceptions_and_forks", exceptions_and_forks},
      {"small_thread", small_thread},
      {"small_fiber", small_fiber},
      {"own_signal_stack", own_signal_stack}};
  scenes.at(words[1])(words);
}
