#include "recorder/sampling/sampler.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <utility>

#include "recorder/live_writer.hpp"
#include "recorder/position.hpp"
#include "recorder/sampling/c_library.hpp"
#include "recorder/sampling/signal_stack.hpp"
#include "recorder/sampling/stack_copier.hpp"
#include "recorder/unobtrusive.hpp"

namespace x3d2::prof::recorder::sampler {
namespace {

// Linux's numbers for two clocks of the calling thread, which advance by a whole tick whenever one
// finds it running. The exact CLOCK_THREAD_CPUTIME_ID would be worse: timers are looked at only in
// ticks, so all that a thread did in short turns between them would be charged to one sample.
constexpr clockid_t user_clock = -3, user_and_system_clock = -4;

struct mode_times {
  std::uint64_t user_ns, system_ns;

  static mode_times of_this_thread() noexcept {
    std::uint64_t const user = read_clock(user_clock);
    return {user, elapsed(user, read_clock(user_and_system_clock))};
  }
};

struct thread_timer {
  timer_t id;
  mode_times at_last_sample;
  thread_timer* next;
  thread_timer** link_to_this;  ///< Null unless the timer exists.
};
[[gnu::tls_model("initial-exec")]] thread_local thread_timer own_timer;

// Unlike the timer, these two stay as they are in a forked child.
[[gnu::tls_model("initial-exec")]] thread_local signal_memory* own_memory;
[[gnu::tls_model("initial-exec")]] thread_local address_range own_stack;

sampling::file* samples;
sampling::stack_tables* stacks;
sampling::name_index own_launcher;
std::atomic<pid_t> sampled_process;  // Zero before the start, and after yielding.
struct sigaction program_action;
pthread_key_t thread_end;
std::mutex timers_mutex;
thread_timer* timers;

// A page fault returns to the instruction that caused it, which would otherwise look slow itself.
bool was_in_kernel() noexcept {
  mode_times const now = mode_times::of_this_thread();
  mode_times const before = std::exchange(own_timer.at_last_sample, now);
  return elapsed(before.system_ns, now.system_ns) > elapsed(before.user_ns, now.user_ns);
}

sampling::sampled_thread describe_this_thread() noexcept {
  sampling::sampled_thread own{
      sampled_process, static_cast<pid_t>(syscall(SYS_gettid)), own_launcher, {}};
  syscall(SYS_prctl, PR_GET_NAME, own.name.data());
  return own;
}

void take_sample(int, siginfo_t* cause, void* context) noexcept {
  if (cause->si_code != SI_TIMER || cause->si_value.sival_ptr != &own_timer || !own_memory) return;
  errno_guard const programs_errno;
  bool const system_time = was_in_kernel();
  position const now = current_position();
  if (!now.profiled) return;
  auto const& interrupted = *static_cast<ucontext_t*>(context);
  std::uintptr_t const instruction = instruction_of(interrupted);
  update(own_memory->code, instruction, *samples, own_memory->scratch);
  code_address const where = own_memory->code.find(instruction).value_or(code_address{});
  // Overruns are the periods that passed in one long system call.
  std::uint64_t const count = 1 + static_cast<std::uint64_t>(cause->si_overrun);
  sampling::place const leaf =
      store_samples(*samples, {now.range, now.of_main_thread, where, system_time}, count);
  store_stack(*stacks, [&](sampling::stack_copy& slot) {
    slot.leaf = leaf;
    slot.count = count;
    slot.thread = describe_this_thread();
    copy_stack(slot, interrupted, own_stack, own_memory->code, own_memory->scratch);
  });
}

address_range stack_of_this_thread() noexcept {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  auto const begin = reinterpret_cast<std::uintptr_t>(lowest);
  return {begin, begin + bytes};
}

// Due at the first tick, so that a thread that lives for less than one has its chance of a sample.
void run_own_timer(bool runs) noexcept {
  long const period_ns = runs ? static_cast<long>(samples->period_ns) : 0;
  itimerspec const times{{0, period_ns}, {0, period_ns / 2}};
  if (own_timer.link_to_this) timer_settime(own_timer.id, 0, &times, nullptr);
}

void resume_own_timer() noexcept {
  own_memory->use_unless_thread_has_a_stack();
  run_own_timer(signal_stack_has_room());
}

// The caller of these two holds timers_mutex.
void create_timer(thread_timer& timer) noexcept {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = timer_signal;
  event.sigev_value.sival_ptr = &timer;
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  if (timer_create(user_and_system_clock, &event, &timer.id) != 0) {
    return live::publish(samples->timer_errno, errno);
  }
  timer.at_last_sample = mode_times::of_this_thread();
  timer.next = std::exchange(timers, &timer);
  timer.link_to_this = &timers;
  if (timer.next) timer.next->link_to_this = &timer.next;
}

void delete_timer(thread_timer& timer) noexcept {
  if (!timer.link_to_this) return;
  timer_delete(timer.id);
  if (timer.next) timer.next->link_to_this = timer.link_to_this;
  *std::exchange(timer.link_to_this, nullptr) = timer.next;
}

void remove_this_thread(void*) noexcept {
  std::lock_guard const lock{timers_mutex};
  delete_timer(own_timer);
  if (own_memory) std::exchange(own_memory, nullptr)->destroy();
}

// A child inherits the handler and the mapping, but no timer and no other thread.
void restart_in_child() noexcept {
  new (&timers_mutex) std::mutex;
  timers = nullptr;
  own_timer = {};
  reset_mappings_in_child();
  if (sampled_process == 0) return;
  sampled_process = getpid();
  add_this_thread();
}

sampling::file_with_stacks* map_samples() noexcept {
  unobtrusive const quiet;
  char const* const directory = std::getenv(live::directory_variable);
  if (!directory) return nullptr;
  int const folder = open(directory, O_PATH | O_CLOEXEC);
  int const descriptor = openat(folder, sampling::file_name, O_RDWR | O_CLOEXEC);
  constexpr std::size_t bytes = sizeof(sampling::file_with_stacks);
  struct stat status {};
  bool const is_whole = fstat(descriptor, &status) == 0 && status.st_size == off_t{bytes};
  void* const address =
      is_whole ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
               : MAP_FAILED;
  close(descriptor);
  close(folder);
  if (address == MAP_FAILED) return nullptr;
  auto* const file = static_cast<sampling::file_with_stacks*>(address);
  // A mapping is coherent only within one machine.
  bool const usable = file->counts.format.version == live::current.version &&
                      file->counts.boot == live::this_boot();
  return usable ? file : nullptr;
}

void report_yield() noexcept {
  if (__atomic_fetch_add(&samples->processes_yielded, 1, __ATOMIC_RELAXED) == 0) {
    copy_text(samples->first_to_yield, program_invocation_short_name);
  }
}

void start_once() noexcept {
  errno_guard const programs_errno;
  sampling::file_with_stacks* const file = is_preloaded() ? map_samples() : nullptr;
  if (!file) return;
  samples = &file->counts;
  stacks = &file->stacks;
  own_launcher = store_launcher(*stacks, launcher_settings());
  __atomic_fetch_add(&samples->processes, 1, __ATOMIC_RELAXED);
  c_library::set_action.get()(timer_signal, nullptr, &program_action);
  if (!is_ignoring(program_action.sa_handler)) return report_yield();

  capture::read_setting();  // The window is shut from the start, and not only from the first range.
  struct sigaction action {};
  action.sa_sigaction = take_sample;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  // sigfillset leaves out the signal that cancels a thread, which must not unwind the handler.
  std::memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
  c_library::set_action.get()(timer_signal, &action, nullptr);
  pthread_key_create(&thread_end, remove_this_thread);
  pthread_atfork(nullptr, nullptr, restart_in_child);
  sampled_process = getpid();
  add_this_thread();
}

}  // namespace

bool is_preloaded() noexcept {
  char const* const preloads = std::getenv("LD_PRELOAD");
  return preloads && std::strstr(preloads, X3D2_PROF_RECORDER_NAME) && !is_in_static_program();
}

void start() noexcept {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_once);
}

bool is_running() noexcept { return sampled_process != 0 && sampled_process == getpid(); }

void add_this_thread() noexcept {
  errno_guard const programs_errno;
  sigset_t inherited;
  c_library::set_thread_mask.get()(SIG_BLOCK, nullptr, &inherited);
  if (singles_out_signal(inherited)) return yield_signal();

  if (!own_memory) {
    own_stack = stack_of_this_thread();
    own_memory = signal_memory::create();
  }
  if (!own_memory) return live::publish(samples->timer_errno, errno);
  pthread_setspecific(thread_end, &own_timer);

  std::lock_guard const lock{timers_mutex};
  if (sampled_process == 0) return;
  if (sigismember(&inherited, timer_signal) == 1) {
    sigdelset(&inherited, timer_signal);
    c_library::set_thread_mask.get()(SIG_SETMASK, &inherited, nullptr);
  }
  create_timer(own_timer);
  resume_own_timer();
}

int change_signal_stack(c_library::stack_function* next, stack_t const* wanted,
                        stack_t* old) noexcept {
  if (!own_memory) return next(wanted, old);
  if (wanted) run_own_timer(false);
  int const error = next(wanted, old);
  errno_guard const programs_errno;
  if (error == 0 && old && own_memory->is(*old)) *old = {nullptr, SS_DISABLE, 0};
  if (wanted) resume_own_timer();
  return error;
}

struct sigaction& apparent_action() noexcept {
  return program_action;
}

void yield_signal() noexcept {
  errno_guard const programs_errno;
  std::lock_guard const lock{timers_mutex};
  if (sampled_process == 0) return;
  while (timers) delete_timer(*timers);
  // This action ignores the signal, and setting such an action discards what is pending.
  c_library::set_action.get()(timer_signal, &program_action, nullptr);
  sampled_process = 0;
  report_yield();
}

}  // namespace x3d2::prof::recorder::sampler
