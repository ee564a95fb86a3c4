#include "formats/html/stack_data.hpp"

#include <algorithm>

#include "formats/names.hpp"
#include "formats/stack_text.hpp"
#include "model/stacks.hpp"
#include "model/work.hpp"

namespace x3d2::prof::html {
namespace {

constexpr std::array activity_classes{"work", "mpi", "openmp"};

char const* class_of(activity doing) { return activity_classes[static_cast<std::size_t>(doing)]; }

class stack_tree {
 public:
  void add(sampled_stack const& stack, std::uint64_t ns) {
    std::size_t at = 0;
    nodes_[at].ns += ns;
    auto const enter = [&](std::string const& name, char const* kind,
                           std::string const& module = "") {
      auto const [place, is_new] = places_.try_emplace({at, name, module, kind}, nodes_.size());
      if (is_new) nodes_.push_back({&place->first, 0});
      nodes_[at = place->second].ns += ns;
    };
    // A whole stack has the MPI call among its functions, where it stands beside its caller's work.
    for (label const& range : stack.range.path) {
      if (stack.cut_short || !is_mpi_call(range)) enter(label_text(range), "range");
    }
    if (stack.range.other_threads) enter(other_threads_text, "range");
    if (stack.cut_short) enter(cut_short_text, "range");
    auto const [doing, entry] = activity_of(stack);
    for (std::size_t place = start_up_depth(stack); place < stack.functions.size(); ++place) {
      sampled_function const& function = stack.functions[place];
      enter(function_text(function), class_of(place < entry ? activity::work : doing),
            function.module());
    }
    if (stack.system_time) enter(system_time_text, class_of(doing));
  }

  /// The thinnest nodes are left out, so that the page stays small. Their parents keep their time.
  void write(json_writer& out) const {
    constexpr std::size_t most_nodes = 5000;
    std::vector<std::uint64_t> widths(nodes_.size());
    std::transform(nodes_.begin(), nodes_.end(), widths.begin(), [](node each) { return each.ns; });
    std::sort(widths.rbegin(), widths.rend());
    std::uint64_t const too_thin_ns = widths.size() > most_nodes ? widths[most_nodes] : 0;

    out.key("nodes").open('[').open('{').key("ns").natural(nodes_[0].ns).close('}');
    std::vector<std::size_t> written_at(nodes_.size());
    for (std::size_t index = 1, written = 1; index < nodes_.size(); ++index) {
      if (nodes_[index].ns <= too_thin_ns) continue;
      written_at[index] = written++;
      auto const& [parent, name, module, kind] = *nodes_[index].id;
      out.open('{').key("parent").natural(written_at[parent]).key("name").string(name);
      if (!module.empty()) out.key("module").string(module.substr(module.rfind('/') + 1));
      out.key("kind").string(kind).key("ns").natural(nodes_[index].ns).close('}');
    }
    out.close(']');
  }

 private:
  using node_id = std::tuple<std::size_t, std::string, std::string, std::string_view>;
  struct node {
    node_id const* id;
    std::uint64_t ns;
  };

  std::map<node_id, std::size_t> places_;
  std::vector<node> nodes_{{nullptr, 0}};
};

void write_activities(json_writer& out, activity_times const& times) {
  out.key("times").open('{');
  for (std::size_t index = 0; index < times.ns.size(); ++index) {
    if (times.ns[index] != 0) out.key(activity_classes[index]).natural(times.ns[index]);
  }
  out.close('}');
}

void write_sampled_threads(json_writer& out, cpu_samples const& samples) {
  constexpr std::size_t most_threads = 32;
  std::vector<std::pair<sampled_thread, activity_times>> threads;
  threads.reserve(samples.threads.size());
  for (auto const& [thread, parts] : samples.threads) threads.emplace_back(thread, times_of(parts));
  if (threads.size() > most_threads) {
    std::stable_sort(threads.begin(), threads.end(), [](auto const& left, auto const& right) {
      return left.second[activity::work] > right.second[activity::work];
    });
    out.key("unlisted_threads").natural(threads.size() - most_threads);
    threads.resize(most_threads);
  }
  out.key("threads").open('[');
  for (auto const& [thread, times] : threads) {
    write_activities(out.open('{').key("name").string(thread_text(thread)), times);
    out.close('}');
  }
  out.close(']');
}

}  // namespace

void write_stacks(json_writer& out, cpu_samples const& samples) {
  ns_by_stack const stacks = stacks_of(samples);
  if (stacks.empty()) return;
  stack_tree tree;
  for (auto const& [stack, ns] : stacks) tree.add(stack, ns);
  tree.write(out.key("stacks").open('{'));
  write_activities(out, times_of(stacks));
  write_sampled_threads(out, samples);
  out.close('}');
}

}  // namespace x3d2::prof::html
