// What call stacks tell: whether a sample is work or waiting, and who called a function.
#pragma once

#include "model/samples.hpp"

namespace x3d2::prof {

/// The stacks of all samples. One that was not unwound has its own function, and is cut short.
ns_by_stack stacks_of(cpu_samples const& samples);

struct stack_activity {
  activity doing;
  /// The place in the stack of the function that works, or of the call that waits.
  std::size_t place;
};

/// A sample waits in MPI if it is anywhere inside an MPI call. It waits in OpenMP if it is in the
/// runtime's own code, unless that was called to hand out work.
stack_activity activity_of(sampled_stack const& stack);

/// Adds one thread's stacks to those of the run, and keeps its parts.
void add_thread(cpu_samples& to, sampled_thread const& thread, ns_by_stack const& stacks);

activity_times times_of(ns_by_part const& parts);
activity_times times_of(ns_by_stack const& stacks);

/// The names of the made-up functions that stand for all waiting of a kind.
inline constexpr std::array waiting_names{"", "(waiting in MPI)", "(waiting in OpenMP)"};

/// The samples by range and place, with the time of each kind of waiting moved to one such
/// function, which has no module. They have no stacks or threads.
cpu_samples with_waiting_apart(cpu_samples const& samples);

/// A function, or a call that waits, with the chains of calls that led to it.
struct called_function {
  sampled_function function;
  activity doing;
  std::uint64_t ns = 0;

  struct chain {
    std::vector<sampled_function> callers;  ///< The nearest first.
    bool cut_short;                         ///< The search for more failed.
    std::uint64_t ns;
  };
  std::vector<chain> chains{};  ///< Hottest first.
};

/// Hottest first. Chains end after `most_callers`, and pass over the OpenMP runtime.
std::vector<called_function> callers_in(ns_by_stack const& stacks, std::size_t most_callers);

/// How many of the outermost functions only start the program or the thread.
std::size_t start_up_depth(sampled_stack const& stack);

}  // namespace x3d2::prof
