// What the library keeps for each thread, and where.
#include "support.hpp"

#include "module.hpp"

#include <link.h>
#include <pthread.h>

#include <cstring>
#include <set>
#include <thread>

TEST(threads, a_module_has_under_256_bytes_of_thread_local_data) {
  std::size_t size = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* found) {
        if (std::strstr(library->dlpi_name, "linked_module") == nullptr) return 0;
        for (int at = 0; at < library->dlpi_phnum; ++at) {
          auto const& segment = library->dlpi_phdr[at];
          if (segment.p_type == PT_TLS) *static_cast<std::size_t*>(found) = segment.p_memsz;
        }
        return 1;
      },
      &size);
  EXPECT_GT(size, 0U);
  EXPECT_LT(size, 256U);
}

TEST(threads, a_new_one_takes_the_place_of_an_ended_one_and_none_of_its_ranges) {
  auto const body = [] {
    spy watcher;
    for (int round = 0; round < 300; ++round) {
      std::thread{[] {
        nvtx::pop();
        nvtx::push("left open");
      }}.join();
    }
    EXPECT_EQ(watcher.transcript(), lines(300, "push left open"));
    EXPECT_FALSE(internals::is_thread_place_used(30));
  };
  in_new_process({}, body, one_warning("dropped a pop"));
}

TEST(threads, hundreds_at_once_keep_their_own_ranges) {
  constexpr std::size_t count = 300;
  spy watcher;
  pthread_barrier_t all_inside{};
  pthread_barrier_init(&all_inside, nullptr, count);
  std::vector<std::thread> threads(count);
  for (auto& thread : threads) {
    thread = std::thread{[&] {
      nvtx::push("a");
      pthread_barrier_wait(&all_inside);
      linked_module().pop();
    }};
  }
  for (auto& thread : threads) thread.join();
  pthread_barrier_destroy(&all_inside);
  EXPECT_TRUE(watcher.saw("a", count));
  EXPECT_TRUE(watcher.balanced());
}

TEST(threads, a_name_reaches_the_tool_for_the_calling_one_only) {
  spy watcher;
  std::thread{[] {
    nvtx::name_thread(std::string_view{"writer thread"}.substr(0, 6));
    nvtx::mark("named");
  }}.join();
  nvtx::set_enabled(false);
  nvtx::name_thread("unsent");
  nvtx::set_enabled(true);
  nvtx::mark("unnamed");
  EXPECT_EQ(watcher.thread_names(), lines{"writer"});
  EXPECT_EQ(watcher.events().at(0).thread_name, "writer");
  EXPECT_NE(watcher.events().at(1).thread_name, "writer");
}
