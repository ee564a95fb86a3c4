// Each push that was sent gets exactly one pop, and that pop closes the range that was meant.
#include "support.hpp"

#include <x3d2/nvtx/format.hpp>

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <stdexcept>
#include <thread>

TEST(balance, early_return_and_exception_close_the_range) {
  spy watcher;
  auto const leave = [](bool by_throwing) {
    nvtx::scoped_range outer{"outer"};
    X3D2_NVTX_RANGE_IN(io, "inner");
    if (by_throwing) throw std::runtime_error{"out"};
  };
  leave(false);
  EXPECT_THROW(leave(true), std::runtime_error);
  EXPECT_EQ(watcher.transcript(),
            (lines{"push outer", "push inner@io", "pop inner@io", "pop outer", "push outer",
                   "push inner@io", "pop inner@io", "pop outer"}));
}

TEST(balance, early_end_pops_once) {
  spy watcher;
  {
    nvtx::scoped_range range{"a"};
    range.end();
    nvtx::mark("after");
    range.end();
  }
  EXPECT_EQ(watcher.transcript(), (lines{"push a", "pop a", "mark after"}));
}

TEST(balance, an_outer_end_waits_for_the_inner_range_of_its_domain_only) {
  spy watcher;
  {
    nvtx::scoped_range outer{"outer"};
    nvtx::scoped_range_in<io> other{"other"};
    nvtx::scoped_range inner{"inner"};
    outer.end();
    other.end();
    nvtx::mark("here");
  }
  EXPECT_EQ(watcher.transcript(), (lines{"push outer", "push other@io", "push inner",
                                         "pop other@io", "mark here", "pop inner", "pop outer"}));
}

TEST(balance, a_flipped_switch_neither_loses_nor_adds_a_pop) {
  spy watcher;
  nvtx::push("sent");
  {
    nvtx::scoped_range open{"open"};
    nvtx::set_enabled(false);
    nvtx::push("unsent");
  }
  nvtx::scoped_range unsent{"unsent"};
  nvtx::set_enabled(true);
  unsent.end();
  nvtx::pop();
  nvtx::mark("here");
  nvtx::pop();
  EXPECT_EQ(watcher.transcript(),
            (lines{"push sent", "push open", "pop open", "mark here", "pop sent"}));
}

TEST(balance, a_surplus_pop_is_dropped_and_reported_once) {
  auto const body = [] {
    spy watcher;
    {
      nvtx::scoped_range_in<io> range{"mine"};
      nvtx::pop<io>();
      nvtx::pop();
      nvtx::mark("here");
    }
    EXPECT_EQ(watcher.transcript(), (lines{"push mine@io", "mark here", "pop mine@io"}));
  };
  in_new_process({}, body, one_warning("dropped a pop in domain io"));
}

TEST(balance, a_surplus_pop_is_silent_with_no_tool) {
  in_new_process({{"NVTX_INJECTION64_PATH", nullptr}}, [] { nvtx::pop(); });
}

TEST(balance, a_push_made_while_off_is_not_surplus_later) {
  in_new_process({{"X3D2_NVTX", "0"}}, [] {
    spy watcher;
    nvtx::push("unsent");
    nvtx::set_enabled(true);
    nvtx::pop();
    EXPECT_EQ(watcher.transcript(), lines{});
  });
}

TEST(balance, pushes_made_while_off_are_counted_for_a_tool_that_is_there) {
  auto const body = [] {
    spy watcher;
    for (int level = 0; level < 3; ++level) nvtx::push("unsent");
    nvtx::pop();
    nvtx::set_enabled(true);
    nvtx::pop();
    nvtx::pop();
    std::fputs("so far so good\n", stderr);
    nvtx::pop();
  };
  in_new_process({{"X3D2_NVTX", "0"}}, body,
                 ::testing::MatchesRegex("so far so good\nx3d2-nvtx: dropped a pop.*"));
}

TEST(balance, pushes_made_while_off_with_no_tool_pair_up_under_one_that_comes_later) {
  in_new_process({{"X3D2_NVTX", "0"}}, [] {
    std::string const tool = std::getenv("NVTX_INJECTION64_PATH");
    unsetenv("NVTX_INJECTION64_PATH");
    nvtx::push("first");
    nvtx::push("second");
    setenv("NVTX_INJECTION64_PATH", tool.c_str(), 1);
    nvtx::set_enabled(true);
    spy watcher;
    nvtx::push("sent");
    nvtx::set_enabled(false);
    nvtx::push("unsent");
    nvtx::pop();
    nvtx::set_enabled(true);
    nvtx::mark("here");
    nvtx::pop();
    nvtx::pop_named("second");
    nvtx::pop();
    EXPECT_EQ(watcher.transcript(), (lines{"push sent", "mark here", "pop sent"}));
  });
}

TEST(balance, threads_keep_their_own_stacks) {
  spy watcher;
  std::vector<std::thread> threads(4);
  for (auto& thread : threads) {
    thread = std::thread{[] {
      for (int step = 0; step < 200; ++step) {
        nvtx::scoped_range outer{"outer"};
        nvtx::push("name " + std::to_string(step));
        nvtx::pop();
      }
    }};
  }
  for (auto& thread : threads) thread.join();
  EXPECT_TRUE(watcher.balanced());
  EXPECT_TRUE(watcher.saw("outer", 800));
  EXPECT_TRUE(watcher.nested("outer", "name 199"));
}

TEST(balance, threads_stay_balanced_while_another_flips_the_switch) {
  spy watcher;
  std::atomic<std::size_t> steps{0};
  std::atomic<bool> done{false};
  std::thread worker{[&] {
    for (; !done; ++steps) {
      nvtx::push("manual");
      { X3D2_NVTX_RANGE("scoped"); }
      nvtx::pop();
    }
  }};
  for (int flip = 0; flip < 2000; ++flip) {
    nvtx::set_enabled(flip % 2 == 1);
    // Both positions last for a whole step at least once, however the threads are scheduled.
    for (auto const before = steps.load(); flip < 2 && steps < before + 2;)
      std::this_thread::yield();
  }
  done = true;
  worker.join();
  EXPECT_TRUE(watcher.balanced());
  EXPECT_GT(watcher.count("scoped"), 0U);
  EXPECT_LT(watcher.count("scoped"), steps);
}

TEST(balance, an_inner_range_that_outlives_an_outer_one_is_reported_once_with_both) {
  auto const body = [] {
    for (int step = 0; step < 2; ++step) {
      nvtx::scoped_range const outer{"outer"};
      nvtx::push(std::string{"inner"});
    }
  };
  auto const names_both = ::testing::ContainsRegex(
      "'outer' .*balance_test.cpp:[0-9]+. has ended, .* until 'inner' .*balance_test.cpp:");
  in_new_process({}, body, ::testing::AllOf(one_warning("shown as open"), names_both));

  auto const formatted = [] {
    nvtx::push("outer");
    X3D2_NVTX_RANGE_FMT("step {}", 1);
    nvtx::pop();
  };
  in_new_process({}, formatted, ::testing::ContainsRegex("until a range .*balance_test.cpp:"));
}

TEST(balance, ranges_that_overlap_across_domains_are_not_reported) {
  in_new_process({}, [] {
    spy watcher;
    nvtx::scoped_range outer{"outer"};
    nvtx::scoped_range_in<io> const inner{"inner"};
    outer.end();
    EXPECT_EQ(watcher.transcript().back(), "pop outer");
  });
}

TEST(balance, a_scoped_range_ended_on_another_thread_closes_nothing_there) {
  auto const body = [] {
    spy watcher;
    auto stray = std::make_unique<nvtx::scoped_range>("stray");
    std::thread{[&] {
      nvtx::scoped_range own{"own"};
      stray.reset();
      nvtx::mark("here");
    }}.join();
    EXPECT_EQ(watcher.transcript(), (lines{"push stray", "push own", "mark here", "pop own"}));
  };
  in_new_process({}, body, one_warning("ended on another thread"));
}

TEST(balance, one_that_ended_on_another_thread_does_not_keep_the_range_around_it_open) {
  auto const body = [] {
    spy watcher;
    nvtx::push("outer");
    auto stray = std::make_unique<nvtx::scoped_range>("stray");
    std::thread{[&] { stray.reset(); }}.join();
    nvtx::pop();
    EXPECT_EQ(watcher.transcript(), (lines{"push outer", "push stray", "pop stray", "pop outer"}));
  };
  in_new_process({}, body, one_warning("ended on another thread"));
}

TEST(balance, an_async_range_moves_and_ends_once_on_any_thread) {
  spy watcher;
  {
    nvtx::async_range_in<io> request{"request"};
    std::thread{[moved = std::move(request)]() mutable { moved.end(); }}.join();
    nvtx::async_range held{"first"};
    held = nvtx::async_range{"second"};
    nvtx::set_enabled(false);
  }
  nvtx::set_enabled(true);
  EXPECT_EQ(watcher.transcript(), (lines{"start request@io", "end request@io", "start first",
                                         "start second", "end first", "end second"}));
  EXPECT_NE(watcher.events()[0].thread, watcher.events()[1].thread);
}

TEST(balance, ranges_past_the_depth_limit_are_dropped_with_their_pops) {
  auto const body = [] {
    spy watcher;
    for (int level = 0; level < 65540; ++level) nvtx::push("deep");
    { nvtx::scoped_range dropped{"dropped"}; }
    for (int level = 0; level < 4; ++level) nvtx::pop();
    EXPECT_EQ(watcher.events().size(), 65536U);
    for (int level = 0; level < 65536; ++level) nvtx::pop();
    EXPECT_TRUE(watcher.balanced());
  };
  in_new_process({}, body, one_warning("65,536 open ranges"));
}

namespace {

/// The rules, stated per domain and with no thought for speed.
class stack_model {
 public:
  void begin(std::string const& name, bool manual, bool on) {
    if (manual) manual_.push_back(name);
    if (!on) return;
    sent_.push_back({name, false});
    expected->push_back("push " + name);
  }

  void end(std::string const& name) {
    for (auto& [open, ended] : sent_) ended = ended || open == name;
    for (; !sent_.empty() && sent_.back().second; sent_.pop_back()) {
      expected->push_back("pop " + sent_.back().first);
    }
  }

  bool pop() {
    if (manual_.empty()) return false;
    end(manual_.back());
    manual_.pop_back();
    return true;
  }

  lines* expected = nullptr;

 private:
  lines manual_;
  std::vector<std::pair<std::string, bool>> sent_;
};

struct held_range {
  std::unique_ptr<nvtx::scoped_range> range;
  std::string name;
  std::size_t domain;
};

void play_against_the_model(unsigned seed) {
  std::mt19937 random{seed};
  nvtx::domain const domains[] = {nvtx::domain{}, nvtx::domain{"io"}};
  lines expected;
  stack_model models[2];
  for (auto& model : models) model.expected = &expected;
  std::vector<held_range> held;
  auto const release = [&](std::size_t at) {
    models[held[at].domain].end(held[at].name);
    held[at].range.reset();
    held.erase(held.begin() + static_cast<std::ptrdiff_t>(at));
  };

  spy watcher;
  // Some seeds begin far more often than they end, to go past the frames that need no allocation.
  unsigned const begin_share = seed % 4 == 0 ? 70 : 45;
  for (int step = 0; step < 600; ++step) {
    std::size_t const in = random() % 2;
    std::string const name = std::to_string(step);
    std::string const full_name = in == 0 ? name : name + "@io";
    bool const manual = random() % 2 == 0;
    auto const choice = random() % 100;
    if (choice < begin_share) {
      models[in].begin(full_name, manual, nvtx::enabled());
      if (manual) {
        nvtx::push(domains[in], name);
      } else {
        held.push_back({std::make_unique<nvtx::scoped_range>(domains[in], name), full_name, in});
      }
    } else if (choice >= 92) {
      nvtx::set_enabled(!nvtx::enabled());
    } else if (manual) {
      models[in].pop();
      nvtx::pop(domains[in]);
    } else if (!held.empty()) {
      release(random() % held.size());
    }
  }
  while (!held.empty()) release(0);
  for (std::size_t in : {0U, 1U}) {
    while (models[in].pop()) nvtx::pop(domains[in]);
  }
  ASSERT_EQ(watcher.transcript(), expected) << "seed " << seed;
  ASSERT_TRUE(watcher.balanced()) << "seed " << seed;
}

}  // namespace

TEST(balance, random_sequences_agree_with_a_model) {
  auto const body = [] {
    for (unsigned seed = 0; seed < 100; ++seed) play_against_the_model(seed);
  };
  in_new_process({}, body,
                 ::testing::AllOf(::testing::HasSubstr("dropped a pop"),
                                  ::testing::HasSubstr("shown as open")));
}
