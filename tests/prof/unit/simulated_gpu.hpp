// A host and a GPU with one stream, which feed the rules as a source would. Times are microseconds.
#pragma once

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "charging/ledger.hpp"
#include "model/profile.hpp"

namespace x3d2::prof::simulated {

using charging::outcome;
using charging::purpose;
using charging::step;

inline constexpr std::uint64_t us = 1000;

class machine {
 public:
  machine() { rules.set_main_thread(0); }

  process_gpu totals{};
  charging::ledger rules{totals};
  charging::ledger::thread thread = 0;
  std::uint64_t now_ns = us, gpu_free_ns = 0;

  /// Records are held back until deliver() or finish().
  std::vector<charging::work> held;

  void pass(std::uint64_t time) { now_ns += time * us; }

  template <class Body>
  void in(std::string const& name, Body body) {
    auto& stack = stacks_[thread];
    path* const parent = stack.empty() ? nullptr : stack.back();
    stack.push_back(&path_for(parent, name, kind::push_pop));
    rules.add({now_ns, stack.back(), thread, step::type::entered});
    body();
    stack.pop_back();
    rules.add({now_ns, parent, thread, step::type::left});
  }

  void compute(std::string const& name, std::uint64_t time) {
    in(name, [&] { pass(time); });
  }

  void start_or_end(std::string const& name, step::type what) {
    rules.add({now_ns, &path_for(nullptr, name, kind::start_end), thread, what});
  }

  /// `body` takes the call's time, and may run work.
  template <class Body>
  void call(std::string const& function, Body body, std::uint32_t graph = 0,
            outcome result = outcome::done) {
    auto const number = static_cast<std::uint32_t>(std::hash<std::string>{}(function));
    void const* const kernel = function == "cuLaunchKernel" ? this : nullptr;
    rules.begin_call(thread, now_ns, {++id, number, graph, charging::purpose_of(function), kernel});
    body();
    rules.end_call(thread, now_ns, result);
  }

  /// Queues work for the latest call.
  charging::work& run(std::uint64_t time, kind of = kind::kernel) {
    std::uint64_t const begin_ns = std::max(now_ns, gpu_free_ns);
    gpu_free_ns = begin_ns + time * us;
    return held.emplace_back(charging::work{id, of, begin_ns, gpu_free_ns});
  }

  void block() { now_ns = std::max(now_ns, gpu_free_ns); }

  /// The call takes 5 us.
  void launch(std::uint64_t time) {
    call("cuLaunchKernel", [&] {
      pass(5);
      run(time);
    });
  }

  /// Any call that returns once the GPU is done, and then takes `cost`.
  void blocking(std::string const& function = "cuCtxSynchronize", std::uint64_t cost = 0) {
    call(function, [&] {
      block();
      pass(cost);
    });
  }

  void deliver() {
    for (auto const& each : std::exchange(held, {})) rules.add(each);
  }

  void finish() {
    deliver();
    rules.collected = {now_ns, now_ns};
    rules.finish();
  }

  /// Of the first path that ends in that name.
  gpu_time const& operator[](std::string const& name) const {
    return std::find_if(paths_.begin(), paths_.end(),
                        [&](auto const& each) { return each.first.second == name; })
        ->second.gpu;
  }

  profile as_profile() const {
    profile made;
    made.tree = tree_;
    for (auto const& [key, each] : paths_) made.tree.rows[each.row].measured.gpu.add(each.gpu);
    made.add_process(1, 0, totals);
    return made;
  }

  std::uint32_t id = 0;

 private:
  struct path : charging::account {
    std::size_t row;
    gpu_time gpu;
  };

  path& path_for(path* parent, std::string const& name, kind of) {
    path& found = paths_[{parent, name}];
    found.parent = parent;
    found.figures = &found.gpu;
    found.row = tree_.find_or_add(parent ? parent->row : row_tree::root, of, {"", name});
    return found;
  }

  row_tree tree_;
  std::map<std::pair<path*, std::string>, path> paths_;
  std::map<charging::ledger::thread, std::vector<path*>> stacks_;
};

}  // namespace x3d2::prof::simulated
