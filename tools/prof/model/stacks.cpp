#include "model/stacks.hpp"

#include <algorithm>
#include <string_view>

#include "model/work.hpp"

namespace x3d2::prof {
namespace {

using text_list = std::initializer_list<std::string_view>;

bool has_prefix(std::string_view text, text_list prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view each) { return text.substr(0, each.size()) == each; });
}

bool has_part(std::string_view text, text_list parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](std::string_view each) { return text.find(each) != text.npos; });
}

bool is_in_library(sampled_function const& function, text_list names) {
  std::string_view const path = function.module();
  return has_prefix(path.substr(path.rfind('/') + 1), names);
}

// The names tell a library that was linked statically.
bool is_of_mpi(sampled_function const& function) {
  return is_in_library(function, {"libmpi.", "libmpi_", "libmpich", "libmpifort"}) ||
         has_prefix(function.name(), {"PMPI_", "MPI_"});
}

bool is_of_openmp(sampled_function const& function) {
  return is_in_library(function, {"libgomp", "libomp.", "libomp-", "libiomp5", "libnvomp"}) ||
         has_prefix(function.name(), {"GOMP_", "gomp_", "__kmp"});
}

bool is_of_c_library(sampled_function const& function) {
  return is_in_library(function, {"libc.", "libc-", "libpthread"});
}

// Not all of the C library: a parallel region that ends in a jump to memcpy has left no frame.
bool passes_time(sampled_function const& function) {
  return is_of_c_library(function) &&
         has_part(function.name(), {"yield", "syscall", "pthread_", "sleep", "time"});
}

bool hands_out_work(sampled_function const& entry) {
  std::string const& name = entry.name();
  return (has_part(name, {"GOMP_loop", "GOMP_sections", "GOMP_task", "_dispatch_", "_for_static",
                          "_omp_task", "omp_get_"}) &&
          !has_part(name, {"_end", "wait"})) ||
         has_part(name, {"_nowait"});
}

std::optional<std::size_t> openmp_wait_in(std::vector<sampled_function> const& functions) {
  auto const innermost = std::find_if(functions.rbegin(), functions.rend(), is_of_openmp);
  if (innermost == functions.rend()) return {};
  if (innermost != functions.rbegin() && !passes_time(*std::prev(innermost))) return {};
  auto const entry = std::find_if_not(innermost, functions.rend(), is_of_openmp).base();
  if (hands_out_work(*entry)) return {};
  return entry - functions.begin();
}

using function_in_range = std::tuple<sampled_range, std::string, std::string, bool>;

function_in_range own_function_of(sampled_stack const& stack) {
  sampled_function const& innermost = stack.functions.back();
  return {stack.range, innermost.module(), innermost.name(), stack.system_time};
}

function_in_range own_function_of(sampled_range const& range, code_location const& location) {
  return {range, location.module, location.frames.empty() ? "" : location.frames.back().function,
          location.system_time};
}

// MPI's libraries give a call several names, of which the symbol table has any one. OpenMP's calls
// are the compiler's, and mean nothing to the user.
sampled_function waiting_call(sampled_stack const& stack, stack_activity const& found) {
  sampled_function const& entry = stack.functions[found.place];
  if (found.doing == activity::work) return entry;
  if (found.doing == activity::openmp_wait) return {"", "OpenMP"};
  auto const timed = std::find_if(stack.range.path.begin(), stack.range.path.end(), is_mpi_call);
  if (timed != stack.range.path.end()) return {"", timed->name};
  return {"", entry.name().substr(has_prefix(entry.name(), {"PMPI_", "pmpi_"}) ? 1 : 0)};
}

}  // namespace

ns_by_stack stacks_of(cpu_samples const& samples) {
  std::map<function_in_range, std::uint64_t> lacking;
  std::map<sampled_range, std::uint64_t> lacking_in_range;
  for (auto const& [range, times] : samples.ranges) {
    for (auto const& [location, ns] : times) lacking[own_function_of(range, location)] += ns;
    lacking_in_range[range] = total_ns(times);
  }
  auto const take = [](std::uint64_t& from, std::uint64_t most) {
    std::uint64_t const taken = std::min(from, most);
    from -= taken;
    return taken;
  };
  for (auto const& [stack, ns] : samples.stacks) {
    take(lacking[own_function_of(stack)], ns);
    take(lacking_in_range[stack.range], ns);
  }
  ns_by_stack all = samples.stacks;
  for (auto const& [function, most_ns] : lacking) {
    auto const& [range, module, name, system_time] = function;
    if (std::uint64_t const ns = take(lacking_in_range[range], most_ns)) {
      all[{range, {{module, name}}, system_time, true}] += ns;
    }
  }
  return all;
}

stack_activity activity_of(sampled_stack const& stack) {
  auto const& functions = stack.functions;
  std::size_t const innermost = functions.size() - 1;
  auto const call = std::find_if(functions.begin(), functions.end(), is_of_mpi);
  if (call != functions.end() ||
      std::any_of(stack.range.path.begin(), stack.range.path.end(), is_mpi_call)) {
    auto const place = static_cast<std::size_t>(call - functions.begin());
    return {activity::mpi_wait, std::min(place, innermost)};
  }
  if (auto const place = openmp_wait_in(functions)) return {activity::openmp_wait, *place};
  return {activity::work, innermost};
}

void add_thread(cpu_samples& to, sampled_thread const& thread, ns_by_stack const& stacks) {
  std::map<sampled_function, std::uint64_t> own_ns;
  std::uint64_t all_ns = 0;
  for (auto const& [stack, ns] : stacks) {
    to.stacks[stack] += ns;
    own_ns[stack.functions.back()] += ns;
    all_ns += ns;
  }
  for (auto const& [stack, ns] : stacks) {
    thread_part part{stack.range, activity_of(stack).doing};
    if (part.doing == activity::work && own_ns[stack.functions.back()] >= all_ns / 100) {
      part.function = stack.functions.back();
    }
    to.threads[thread][part] += ns;
  }
}

activity_times times_of(ns_by_part const& parts) {
  activity_times times;
  for (auto const& [part, ns] : parts) times[part.doing] += ns;
  return times;
}

activity_times times_of(ns_by_stack const& stacks) {
  activity_times times;
  for (auto const& [stack, ns] : stacks) times[activity_of(stack).doing] += ns;
  return times;
}

cpu_samples with_waiting_apart(cpu_samples const& samples) {
  std::map<function_in_range, activity_times> by_function;
  for (auto const& [stack, ns] : stacks_of(samples)) {
    by_function[own_function_of(stack)][activity_of(stack).doing] += ns;
  }
  cpu_samples apart{samples.period_ns, {}};
  for (auto const& [range, times] : samples.ranges) {
    ns_by_location& to = apart.ranges[range];
    for (auto const& [location, ns] : times) {
      // Lines have no stacks, so each is split as its function is.
      activity_times const& of = by_function[own_function_of(range, location)];
      std::uint64_t work_ns = ns;
      for (activity const doing : {activity::mpi_wait, activity::openmp_wait}) {
        if (of[doing] == 0) continue;
        auto const part_ns = of[doing] == of.total_ns()
                                 ? ns
                                 : static_cast<std::uint64_t>(static_cast<double>(ns) *
                                                              ratio(of[doing], of.total_ns()));
        to[{"", {{waiting_names[static_cast<std::size_t>(doing)], "", 0}}}] += part_ns;
        work_ns -= std::min(work_ns, part_ns);
      }
      if (work_ns != 0) to[location] += work_ns;
    }
  }
  return apart;
}

std::size_t start_up_depth(sampled_stack const& stack) {
  if (stack.cut_short) return 0;
  auto const& functions = stack.functions;
  auto const innermost = std::prev(functions.end());
  auto const first = std::min(std::next(functions.begin()), innermost);
  return static_cast<std::size_t>(std::find_if_not(first, innermost, is_of_c_library) -
                                  functions.begin());
}

std::vector<called_function> callers_in(ns_by_stack const& stacks, std::size_t most_callers) {
  using ns_by_chain = std::map<std::pair<std::vector<sampled_function>, bool>, std::uint64_t>;
  std::map<std::pair<activity, sampled_function>, ns_by_chain> by_function;
  for (auto const& [stack, ns] : stacks) {
    stack_activity const found = activity_of(stack);
    std::vector<sampled_function> callers;
    std::size_t const first = start_up_depth(stack);
    for (std::size_t place = found.place; place-- > first && callers.size() < most_callers;) {
      if (!is_of_openmp(stack.functions[place])) callers.push_back(stack.functions[place]);
    }
    bool const cut_short = stack.cut_short && callers.size() < most_callers;
    by_function[{found.doing, waiting_call(stack, found)}][{std::move(callers), cut_short}] += ns;
  }
  auto const hotter = [](auto const& left, auto const& right) { return left.ns > right.ns; };
  std::vector<called_function> called;
  for (auto const& [key, chains] : by_function) {
    called_function& each = called.emplace_back(called_function{key.second, key.first});
    for (auto const& [chain, ns] : chains) {
      each.chains.push_back({chain.first, chain.second, ns});
      each.ns += ns;
    }
    std::stable_sort(each.chains.begin(), each.chains.end(), hotter);
  }
  std::stable_sort(called.begin(), called.end(), hotter);
  return called;
}

}  // namespace x3d2::prof
