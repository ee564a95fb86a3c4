// thread_scenes SCENE: programs of one process whose diagnosis is known. diagnoses_benchmark.py has
// the answers.
#include <omp.h>
#include <sys/prctl.h>

#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "scenes.hpp"

namespace {

void take_name(int number) { prctl(PR_SET_NAME, ("worker " + std::to_string(number)).c_str()); }

template <class Body>
void in_threads(int count, Body body) {
  std::vector<std::thread> threads(static_cast<unsigned>(count));
  int number = 0;
  for (auto& thread : threads)
    thread = std::thread{[=] { take_name(number), body(number); }}, ++number;
  for (auto& thread : threads) thread.join();
}

template <class Body>
void parallel_steps(Body body) {
#pragma omp parallel num_threads(2)
  take_name(omp_get_thread_num());
  steps(10, [=](int) {
    range const open{"step"};
#pragma omp parallel num_threads(2)
    body(omp_get_thread_num());
  });
}

void loop_with_barrier(char const* name, double first, double second) {
  range const open{name};
#pragma omp for schedule(static)
  for (int half = 0; half < 2; ++half) compute(half == 0 ? first : second);
}

void triangular_loop(int) {
#pragma omp for schedule(static)
  for (int row = 0; row < 20; ++row) work("row", 0.2 * row);
}

void uneven_loop_and_then_barrier(int thread) {
  work("uneven", thread == 1 ? 30 : 10);
  loop_with_barrier("even", 5, 5);
}

void hidden_loop_and_then_barrier(int thread) {
  compute(thread == 1 ? 30 : 10);
  loop_with_barrier("even", 5, 5);
}

// Each thread takes the next task until there are none.
template <class Task>
void pool(int threads, int tasks, Task task) {
  std::atomic<int> next{0};
  in_threads(threads, [&](int) {
    for (int number = next++; number < tasks; number = next++) task(number);
  });
}

void spare_thread(bool is_woken) {
  static auto& lock = *new std::mutex;
  static auto& woken = *new std::condition_variable;
  static bool over = false;
  std::thread spare{[] {
    range const open{"worker"};
    std::unique_lock held{lock};
    woken.wait(held, [] { return over; });
  }};
  in_threads(2, [](int) { work("worker", 60); });
  work("report", 200);
  if (!is_woken) return spare.detach();
  lock.lock();
  over = true;
  lock.unlock();
  woken.notify_one();
  spare.join();
}

void producer_and_consumer() {
  std::atomic<int> made{0};
  in_threads(2, [&](int thread) {
    steps(40, [&](int item) {
      while (thread == 1 && made <= item) rest("wait", 1);
      work(thread == 0 ? "produce" : "consume", thread == 0 ? 5 : 2);
      work("convert", thread == 0 ? 1 : 4);
      made += thread == 0;
    });
  });
}

void shared_lock() {
  std::mutex lock;
  in_threads(3, [&](int) {
    range const open{"update"};
    std::lock_guard const held{lock};
    compute(60);
  });
}

void slower_thread_starts_later() {
  in_threads(2, [](int thread) {
    if (thread == 1) usleep(150'000);
    steps(thread == 1 ? 50 : 300, [=](int) { work("solve", thread == 1 ? 5 : 1); });
  });
}

void slower_thread_follows() {
  in_threads(1, [](int) { steps(150, [](int) { work("solve", 1); }); });
  in_threads(1, [](int) { steps(40, [](int) { work("solve", 4); }); });
}

void leaks(int period) {
  steps(40, [=](int step) {
    range const open{"step"};
    nvtxRangePushA("solve");
    compute(1);
    if (step % period != 0) nvtxRangePop();
  });
}

void descend(int levels, bool exits) {
  nvtxRangePushA("descend");
  compute(0.2);
  if (levels > 0) descend(levels - 1, exits);
  if (exits) std::exit(0);
  nvtxRangePop();
}

void one_thread_grows() {
  in_threads(2, [](int thread) {
    steps(60, [=](int step) {
      work(thread == 0 ? "solve" : "particles", thread == 0 ? 5 : 1 + 0.15 * step);
    });
  });
}

std::initializer_list<scene> const scenes{
    {"one_of_two",
     [] { in_threads(2, [](int thread) { work("relax", thread == 1 ? 240 : 80); }); }},
    {"one_of_four",
     [] { in_threads(4, [](int thread) { work("relax", thread == 1 ? 200 : 40); }); }},
    {"one_long_task", [] { pool(3, 30, [](int task) { work("task", task == 29 ? 200 : 3); }); }},
    {"omp_uneven",
     [] { parallel_steps([](int thread) { work("relax", thread == 1 ? 30 : 10); }); }},
    {"omp_triangle", [] { parallel_steps(triangular_loop); }},
    {"omp_uneven_with_barrier",
     [] { parallel_steps([](int) { loop_with_barrier("relax", 10, 30); }); }},
    {"omp_nowait", [] { parallel_steps(uneven_loop_and_then_barrier); }},
    {"omp_hidden_nowait", [] { parallel_steps(hidden_loop_and_then_barrier); }},
    {"grows", [] { steps(60, [](int step) { work("solve", 2 + 0.15 * step); }); }},
    {"jumps", [] { steps(120, [](int step) { work("solve", step < 80 ? 2 : 6); }); }},
    {"one_thread_grows", one_thread_grows},
    {"pop_always_missing", [] { leaks(1); }},
    {"pop_sometimes_missing", [] { leaks(5); }},

    {"even", [] { in_threads(3, [](int) { work("relax", 100); }); }},
    {"omp_even", [] { parallel_steps([](int) { loop_with_barrier("relax", 20, 20); }); }},
    {"pool_of_mixed_tasks",
     [] {
       pool(2, 41, [](int task) { work(task == 0 ? "large" : "small", task == 0 ? 120 : 4); });
     }},
    {"spare_thread", [] { spare_thread(true); }},
    {"spare_thread_never_woken", [] { spare_thread(false); }},
    {"producer_and_consumer", producer_and_consumer},
    {"shared_lock", shared_lock},
    {"one_sleeps_longer",
     [] { in_threads(3, [](int thread) { rest("fetch", thread == 1 ? 200 : 20); }); }},
    {"uneven_start_up",
     [] {
       in_threads(2, [](int thread) { work("compile", thread == 1 ? 120 : 20); });
       steps(40, [](int) { work("solve", 4); });
     }},
    {"slower_thread_starts_later", slower_thread_starts_later},
    {"slower_thread_follows", slower_thread_follows},
    {"warm_up", [] { steps(60, [](int step) { work("solve", step < 2 ? 50 : 3); }); }},
    {"checkpoints", [] { steps(80, [](int step) { work("step", step % 20 == 19 ? 40 : 2); }); }},
    {"recursion", [] { steps(10, [](int) { descend(50, false); }); }},
    {"exit_in_recursion", [] { descend(6, true); }},
    {"exit_in_deep_recursion", [] { descend(300, true); }},
};

}  // namespace

int main(int, char** argv) { return play(scenes, argv[1]); }
