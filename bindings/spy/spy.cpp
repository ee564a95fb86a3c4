// SPDX-License-Identifier: BSD-3-Clause
// Questions about the recorded events, answered by replaying them as a profiler would.
#include "event_log.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace x3d2::nvtx::testing {
namespace {

constexpr std::size_t still_open = SIZE_MAX;

struct replay {
  std::vector<event> events;
  std::vector<range> ranges;
  std::vector<std::size_t> ends;  // for each range, the place of the event that closed it
  std::vector<event> surplus;     // pops and ends that closed nothing
};

logged_events logged_from(std::size_t first_event) {
  std::lock_guard const lock{the_log().mutex};
  logged_events const& all = the_log().events;
  return {all.begin() + static_cast<std::ptrdiff_t>(first_event), all.end()};
}

field field_of(logged_field const& seen) {
  field result{std::string{seen.name}, std::string{seen.text}};
  std::visit(
      [&](auto quantity) {
        if constexpr (std::is_arithmetic_v<decltype(quantity)>) result.value = quantity;
      },
      seen.quantity);
  return result;
}

replay replay_from(std::size_t first_event) {
  replay result;
  for (logged_event const& seen : logged_from(first_event)) {
    if (seen.only_names_thread) continue;
    result.events.push_back({seen.kind, std::string{seen.name}, std::string{seen.domain},
                             seen.thread, seen.thread_number, seen.registered, seen.color,
                             seen.category, seen.payload, seen.range_id, std::string{seen.file},
                             seen.line, seen.unit, std::string{seen.category_name},
                             std::string{seen.thread_name}});
    for (logged_field const& each : seen.fields)
      result.events.back().fields.push_back(field_of(each));
  }
  std::map<std::pair<int, std::string>, std::vector<std::size_t>> stacks;
  std::map<std::uint64_t, std::vector<std::size_t>> started;
  for (event& seen : result.events) {
    if (seen.kind == event_kind::mark || seen.kind == event_kind::counter) continue;
    bool const nests = seen.kind == event_kind::push || seen.kind == event_kind::pop;
    auto& open = nests ? stacks[{seen.thread_number, seen.domain}] : started[seen.range_id];
    if (seen.kind == event_kind::push || seen.kind == event_kind::start) {
      std::optional<std::size_t> parent;
      if (!open.empty()) parent = open.back();
      result.ranges.push_back({seen, open.size(), parent, false});
      result.ends.push_back(still_open);
      open.push_back(result.ranges.size() - 1);
    } else if (open.empty()) {
      result.surplus.push_back(seen);
    } else {
      result.ranges[open.back()].closed = true;
      result.ends[open.back()] = static_cast<std::size_t>(&seen - result.events.data());
      auto& fields = result.ranges[open.back()].fields;
      fields.insert(fields.end(), seen.fields.begin(), seen.fields.end());
      seen.name = result.ranges[open.back()].name;
      open.pop_back();
    }
  }
  return result;
}

bool bears_name(event const& seen) {
  return seen.kind != event_kind::pop && seen.kind != event_kind::end;
}

std::string qualified(std::string_view name, std::string_view domain) {
  return std::string{name} + (domain.empty() ? "" : "@") + std::string{domain};
}

std::string quoted(std::string_view name, std::string_view domain) {
  return "'" + qualified(name, domain) + "'";
}

struct full_name {
  std::string name, domain;

  bool is_of(event const& seen) const {
    return bears_name(seen) && seen.name == name && seen.domain == domain;
  }

  std::string quoted() const { return testing::quoted(name, domain); }
};

full_name resolve(std::string_view spelling, std::string_view domain,
                  std::vector<event> const& events) {
  full_name literal{std::string{spelling}, std::string{domain}};
  auto const has_it = [&](event const& seen) { return literal.is_of(seen); };
  if (!domain.empty() || std::any_of(events.begin(), events.end(), has_it)) return literal;
  std::string text;
  std::size_t separator = std::string::npos;
  for (char const letter : spelling) {
    if (letter == '@' && !text.empty() && text.back() == '\\') {
      text.pop_back();
    } else if (letter == '@') {
      separator = text.size();
    }
    text += letter;
  }
  if (separator == std::string::npos) return {text, ""};
  return {text.substr(0, separator), text.substr(separator + 1)};
}

std::string described(event const& seen) {
  std::string const site =
      seen.file.empty() ? "" : " (" + seen.file + ":" + std::to_string(seen.line) + ")";
  return quoted(seen.name, seen.domain) + site + " on thread " + std::to_string(seen.thread_number);
}

/// One a line, and no more than a reader wants.
std::string listed(std::vector<std::string> const& lines) {
  constexpr std::size_t most = 20;
  std::string text;
  for (std::size_t at = 0; at < std::min(lines.size(), most); ++at) text += "\n  " + lines[at];
  if (lines.size() > most) text += "\n  and " + std::to_string(lines.size() - most) + " more";
  return text;
}

std::string names_seen(std::vector<event> const& events) {
  std::map<std::string, std::size_t> counts;
  for (event const& seen : events) {
    if (bears_name(seen)) ++counts[quoted(seen.name, seen.domain)];
  }
  if (counts.empty()) return "; no event arrived: is X3D2_NVTX compiled out, off, or filtered?";
  std::vector<std::string> lines;
  lines.reserve(counts.size());
  for (auto const& [name, times] : counts) lines.push_back(std::to_string(times) + " x " + name);
  return "; the spy saw:" + listed(lines);
}

}  // namespace

spy::spy() {
  own_work const unrecorded;
  if (verdict const outcome = available(); !outcome) throw std::runtime_error{outcome.message};
  std::lock_guard const lock{the_log().mutex};
  ++the_log().spies;
  first_event_ = the_log().events.size();
}

spy::~spy() {
  std::lock_guard const lock{the_log().mutex};
  if (--the_log().spies == 0) the_log().events.clear();
}

void spy::clear() {
  std::lock_guard const lock{the_log().mutex};
  if (the_log().spies == 1) the_log().events.clear();
  first_event_ = the_log().events.size();
}

std::vector<event> spy::events() const {
  own_work const unrecorded;
  return replay_from(first_event_).events;
}

std::vector<range> spy::ranges() const {
  own_work const unrecorded;
  return replay_from(first_event_).ranges;
}

std::vector<std::string> spy::transcript() const {
  own_work const unrecorded;
  constexpr char const* verbs[] = {"push ", "pop ", "start ", "end ", "mark ", "counter "};
  std::vector<std::string> lines;
  for (event const& seen : events()) {
    lines.push_back(verbs[static_cast<int>(seen.kind)] + qualified(seen.name, seen.domain));
  }
  return lines;
}

std::vector<std::string> spy::thread_names() const {
  own_work const unrecorded;
  std::vector<std::string> names;
  for (logged_event const& seen : logged_from(first_event_)) {
    if (seen.only_names_thread) names.emplace_back(seen.thread_name);
  }
  return names;
}

std::size_t spy::count(std::string_view name, std::string_view domain) const {
  own_work const unrecorded;
  std::vector<event> const all = events();
  full_name const wanted = resolve(name, domain, all);
  return static_cast<std::size_t>(
      std::count_if(all.begin(), all.end(), [&](event const& seen) { return wanted.is_of(seen); }));
}

verdict spy::saw(std::string_view name, std::size_t times, std::string_view domain) const {
  own_work const unrecorded;
  std::size_t const found = count(name, domain);
  if (found == times) return {};
  return {false, "expected " + std::to_string(times) + " x " + quoted(name, domain) + ", found " +
                     std::to_string(found) + names_seen(events())};
}

verdict spy::nested(std::string_view outer, std::string_view inner, std::string_view domain) const {
  own_work const unrecorded;
  replay const run = replay_from(first_event_);
  full_name const container = resolve(outer, domain, run.events);
  full_name const content = resolve(inner, domain, run.events);
  std::map<int, std::size_t> covered_until;  // by thread: the last end of the outer ranges so far
  bool found = false;
  for (std::size_t index = 0; index < run.ranges.size(); ++index) {
    range const& candidate = run.ranges[index];
    bool const nests = candidate.kind == event_kind::push;
    std::size_t& covered = covered_until[candidate.thread_number];
    if (content.is_of(candidate)) {
      found = true;
      if (!nests || covered < run.ends[index]) {
        return {false, described(candidate) + " is not inside " + container.quoted()};
      }
    }
    if (nests && container.is_of(candidate)) covered = std::max(covered, run.ends[index]);
  }
  if (found) return {};
  return {false, "there is no range " + content.quoted() + names_seen(run.events)};
}

verdict spy::balanced() const {
  own_work const unrecorded;
  replay const run = replay_from(first_event_);
  std::vector<std::string> faults;
  for (range const& begun : run.ranges) {
    if (!begun.closed) faults.push_back(described(begun) + " was never closed");
  }
  for (event const& extra : run.surplus) {
    faults.push_back((extra.kind == event_kind::pop ? "a pop in " : "an end in ") +
                     (extra.domain.empty() ? "the default domain" : "domain " + extra.domain) +
                     " on thread " + std::to_string(extra.thread_number) + " closed nothing");
  }
  if (faults.empty()) return {};
  return {false, "the ranges are unbalanced:" + listed(faults)};
}

}  // namespace x3d2::nvtx::testing
