// Drives the sample file to its limits, which real samples would take many minutes to reach.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <deque>
#include <memory>
#include <optional>
#include <thread>

#include "formats/diagnostic_text.hpp"
#include "live/sample_file.hpp"
#include "model/stacks.hpp"
#include "recorder/call_tree.hpp"
#include "recorder/sampling/sample_store.hpp"

namespace x3d2::prof {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class sample_store : public testing::Test {
 protected:
  sample_store() {
    std::string name = testing::TempDir() + "samples-XXXXXX";
    folder_ = mkdtemp(name.data());
    create_sample_file(folder_);
    mapped_.emplace(folder_ / sampling::file_name, mapped_file::access::write);
  }
  ~sample_store() override { fs::remove_all(folder_); }

  sampling::file& file() { return *reinterpret_cast<sampling::file*>(mapped_->data()); }

  recorder::node const* range(std::string const& text, recorder::node const* parent = nullptr) {
    names_.emplace_back(new recorder::name{nullptr, text, std::hash<std::string>{}(text)});
    recorder::node& added = nodes_.emplace_back();
    added.parent = parent;
    added.label = names_.back().get();
    return &added;
  }

  void add(recorder::node const* in, std::uint64_t offset, std::uint64_t count = 1) {
    recorder::store_samples(file(), {in, false, {module(), offset}, false}, count);
  }

  void add_with_stack(std::uint64_t offset, std::int32_t thread) {
    auto const leaf =
        recorder::store_samples(file(), {nullptr, false, {module(), offset}, false}, 1);
    recorder::store_stack(stacks(), [&](sampling::stack_copy& slot) {
      slot = {leaf, 1, {1, thread, 0, {}}, 0, 0, {}};
    });
  }

  sampling::stack_tables& stacks() {
    return reinterpret_cast<sampling::file_with_stacks*>(mapped_->data())->stacks;
  }

  sample_file collector() { return sample_file{folder_, mapped_file::access::write}; }

  profile read() {
    profile result;
    result.run.end.how = ending::way::exited;
    sample_file{folder_}.read(result);
    return result;
  }

  static std::uint64_t count_in(profile const& of, call_path const& path) {
    return of.samples.count_of(total_ns(of.samples.ranges.at({path, false})));
  }

  static std::uint64_t count_in(profile const& of) {
    return of.samples.count_of(total_ns(of.samples.in_all_ranges()));
  }

 private:
  sampling::name_index module() { return recorder::store_module(file(), "[vdso]"); }

  fs::path folder_;
  std::optional<mapped_file> mapped_;
  std::vector<std::unique_ptr<recorder::name>> names_;
  std::deque<recorder::node> nodes_;
};

TEST_F(sample_store, loses_nothing_when_threads_race_for_its_slots) {
  recorder::node const* const inner = range("inner", range("outer"));
  auto const work = [&] {
    for (std::uint64_t offset = 0; offset < 20'000; ++offset) add(inner, offset);
  };
  std::thread other{work};
  work();
  other.join();
  profile const result = read();
  EXPECT_EQ(count_in(result, {{"", "outer"}, {"", "inner"}}), 40'000U);
  EXPECT_THAT(sentences_of(result.notes), Not(Contains(HasSubstr("limit"))));
}

TEST_F(sample_store, keeps_the_range_of_samples_past_the_limit_on_addresses) {
  recorder::node const* const early = range("early");
  for (std::uint64_t offset = 0; offset < 90'000; ++offset) add(early, offset);
  EXPECT_THAT(sentences_of(read().notes), Not(Contains(HasSubstr("limit"))));
  for (std::uint64_t offset = 90'000; offset < 200'000; ++offset) add(early, offset);
  add(range("late"), 1, 7);
  profile const result = read();
  EXPECT_EQ(count_in(result, {{"", "early"}}), 200'000U);
  EXPECT_EQ(count_in(result, {{"", "late"}}), 7U);
  EXPECT_THAT(sentences_of(result.notes), Contains(HasSubstr("limit on distinct addresses")));
}

TEST_F(sample_store, folds_paths_past_their_limit) {
  for (int index = 0; index < 20'000; ++index) {
    if (index == 11'000) {
      EXPECT_THAT(sentences_of(read().notes), Not(Contains(HasSubstr("limit"))));
    }
    add(range("multiply, seq = " + std::to_string(index)), 1);
  }
  add(range(std::string(1U << 20, 'x')), 1);
  profile const result = read();
  EXPECT_EQ(count_in(result), 20'001U);
  EXPECT_GT(count_in(result, {{"x3d2-prof", "(folded)"}}), 3000U);
  EXPECT_THAT(sentences_of(result.notes), Contains(HasSubstr("are under (folded)")));
}

TEST_F(sample_store, keeps_the_deepest_path_whole) {
  recorder::node const* deepest = nullptr;
  for (std::uint32_t level = 0; level <= limits::depth; ++level) deepest = range("r", deepest);
  add(deepest, 1);
  EXPECT_EQ(count_in(read(), call_path(limits::depth + 1, {"", "r"})), 1U);
}

TEST_F(sample_store, is_read_whatever_a_killed_or_stray_writer_left_in_it) {
  add(range("inner", range("outer")), 1);
  for (auto& entry : file().paths.entries) entry.detail = entry.key;  // Each is its own parent.
  for (auto& entry : file().modules.entries) entry.length = UINT32_MAX;
  EXPECT_EQ(count_in(read()), 1U);
  file().period_ns = 0;
  EXPECT_THROW(read(), std::runtime_error);
}

TEST_F(sample_store, grows_with_distinct_stacks_and_not_with_samples) {
  sample_file command = collector();
  for (std::uint64_t round = 0; round < 20; ++round) {
    for (std::uint64_t offset = 0; offset < 1000; ++offset) add_with_stack(offset, 7);
    command.collect_stacks();
  }
  EXPECT_EQ(stacks().calls.used, 1U);
  EXPECT_EQ(stacks().tallies.used, 1U);
  profile const result = read();
  EXPECT_EQ(result.samples.count_of(times_of(result.samples.stacks).total_ns()), 20'000U);
}

TEST_F(sample_store, leaves_a_few_stacks_for_a_second_but_not_a_backlog) {
  constexpr std::uint64_t ms = 1'000'000;
  sample_file command = collector();
  auto const unwound_after = [&](int added, std::uint64_t now_ns) {
    for (int count = 0; count < added; ++count) add_with_stack(1, 7);
    EXPECT_FALSE(command.collect_stacks_if_due(now_ns));
    return stacks().tallies.entries[0].count;
  };
  EXPECT_EQ(unwound_after(10, 5000 * ms), 0U);
  EXPECT_EQ(unwound_after(10, 5999 * ms), 0U);
  EXPECT_EQ(unwound_after(10, 6000 * ms), 30U);
  EXPECT_EQ(unwound_after(256, 6050 * ms), 30U);
  EXPECT_EQ(unwound_after(1, 6100 * ms), 287U);
}

TEST_F(sample_store, keeps_samples_that_found_no_slot_and_says_so) {
  file().processes = 1;
  for (int count = 0; count < 1524; ++count) add_with_stack(1, 7);
  collector().collect_stacks();
  profile const result = read();
  EXPECT_EQ(result.samples.count_of(times_of(stacks_of(result.samples)).total_ns()), 1524U);
  EXPECT_THAT(sentences_of(result.notes),
              Contains(HasSubstr("500 of the samples have no callers")));
}

TEST_F(sample_store, joins_the_threads_past_their_limit) {
  sample_file command = collector();
  for (std::int32_t thread = 1; thread <= 1100; ++thread) {
    add_with_stack(1, thread);
    command.collect_stacks();
  }
  cpu_samples const samples = read().samples;
  EXPECT_EQ(samples.threads.size(), 1025U);
  EXPECT_EQ(samples.count_of(times_of(samples.threads.at({})).total_ns()), 76U);
}

TEST_F(sample_store, is_read_whatever_was_left_in_its_stacks) {
  add_with_stack(1, 7);
  collector().collect_stacks();
  stacks().calls.entries[0] = {1, UINT32_MAX, sampling::first_call};  // Its own parent.
  stacks().threads.entries[0].launcher = stacks().tallies.used = UINT32_MAX;
  EXPECT_TRUE(read().samples.stacks.begin()->first.cut_short);
}

TEST_F(sample_store, says_what_is_missing_in_a_build_without_libdw) {
  add(nullptr, 1);
  profile const result = read();
  EXPECT_EQ(result.samples.in_all_ranges().begin()->first.module, "[vdso]");
  EXPECT_THAT(sentences_of(result.notes),
              Contains(HasSubstr("built without libdw. Install libdw-dev")));
}

}  // namespace
}  // namespace x3d2::prof
