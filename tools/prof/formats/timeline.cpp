#include "formats/timeline.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <set>
#include <stdexcept>

#include "formats/json_text.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"

namespace x3d2::prof {
namespace {

template <class Integer>
void append_number(std::string& text, Integer number) {
  std::array<char, 24> digits;
  char const* const end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

// Closes an event, with those of its arguments that it has.
void end_with(std::string& text, std::string_view value, category const& which, std::uint32_t argb,
              std::string_view field_args = {}) {
  bool any = false;
  auto const next = [&]() -> std::string& {
    return text += std::exchange(any, true) ? "," : R"(,"args":{)";
  };
  if (!value.empty()) next() += value;
  if (which.id != 0) {
    next() +=
        R"("category":)" + json_string(which.name.empty() ? std::to_string(which.id) : which.name);
  }
  if (argb != 0) {
    next() += R"("color":"#)";
    for (int shift = 20; shift >= 0; shift -= 4) text += "0123456789abcdef"[argb >> shift & 15];
    text += '"';
  }
  if (!field_args.empty()) next() += field_args;
  text += any ? "}}" : "}";
}

template <class Value>
Value from_bytes(void const* bytes) {
  Value value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

void write_value(json_writer& args, live::trace_field const& field, std::string_view text) {
  using type = live::trace_field::type;
  auto const low = static_cast<std::uint32_t>(field.bits);
  if (field.of == type::unsigned_integer) {
    args.natural(field.bits);
  } else if (field.of == type::signed_integer) {
    args.integer(static_cast<std::int64_t>(field.bits));
  } else if (field.of == type::float32) {
    args.real(from_bytes<float>(&low));
  } else if (field.of == type::float64) {
    args.real(from_bytes<double>(&field.bits));
  } else {
    args.string(text);
  }
}

}  // namespace

timeline::timeline(fs::path path, run_description const& run, std::uint64_t origin_ns)
    : path_{std::move(path)},
      origin_ns_{origin_ns},
      program_{fs::path{run.command.at(0)}.filename().string()},
      rank_{run.rank} {}

void timeline::name_process(std::int64_t process, std::optional<int> rank) {
  if (!rank) rank = rank_;
  write_name("process_name", process, process,
             rank ? formatted("rank {}: {}", *rank, program_) : program_);
  if (!rank) return;
  begin_event('M', R"("name":"process_sort_index")", process, process, 0);
  pending_ += formatted(R"(,"args":{{"sort_index":{}}}}})", *rank);
}

void timeline::forget_process(std::int64_t process) {
  threads_.erase(threads_.lower_bound({process, 0}), threads_.lower_bound({process + 1, 0}));
  streams_.erase(streams_.lower_bound({process, 0, 0}), streams_.lower_bound({process + 1, 0, 0}));
  stream_names_.erase(stream_names_.lower_bound({process, 0}),
                      stream_names_.lower_bound({process + 1, 0}));
}

void timeline::add_open(std::vector<open_interval> const& still_open) {
  for (auto const& [where, of, id, begin, end] : still_open) {
    live::trace_event event{};
    event.track = static_cast<std::uint32_t>(where.thread);
    event.begin_ns = begin;
    event.end_ns = end;
    add(where.process, name_for(of, id), event, {}, {}, true);
  }
}

void timeline::flush(run_clock const& clock) {
  // A run's clock is calibrated only briefly, so later readings of the time of day correct its
  // rate. Each interval is twice the last, and the latest is the best that a killed run leaves.
  constexpr std::uint64_t first_interval_ns = 500'000'000;
  if (std::uint64_t const now = clock.now(); now >= next_reading_ns_) {
    write_time_of_day(clock);
    next_reading_ns_ = now + std::max(first_interval_ns, elapsed(origin_ns_, now));
  }
  write_pending();
}

void timeline::fail(std::string cause) {
  if (failure_.empty()) failure_ = std::move(cause);
}

void timeline::finish(run_clock const& clock) {
  write_time_of_day(clock);
  pending_ += "\n]\n";
  write_pending();
  if (!failure_.empty()) throw std::runtime_error{failure_};
}

void timeline::write_time_of_day(run_clock const& clock) {
  auto const [run_ns, unix_ns] = read_together([&] { return clock.now(); }, CLOCK_REALTIME);
  begin_event('M', formatted(R"("name":"{}")", clock_event_name), 0, 0, run_ns);
  pending_ += formatted(R"(,"args":{{"unix_ns":"{}"}}}})", unix_ns);
}

timeline::event_name timeline::name_for(kind of, label const& id) {
  std::string const name = of == kind::kernel ? kernel_name(id.name) : id.name;
  std::string const category = is_gpu_work(of) ? "gpu" : id.domain.empty() ? "nvtx" : id.domain;
  return {of, id.domain,
          formatted(R"("name":{},"cat":{})", json_string(name), json_string(category)),
          R"("name":)" + json_string(label_text(id))};
}

std::optional<std::string> timeline::args_of(std::string_view packed_fields) {
  json_writer args;
  std::set<std::string> taken{"value", "category", "color", "open", "cut"};
  bool is_cut = false;
  for (std::string_view rest = packed_fields; !rest.empty();) {
    if (rest.size() < sizeof(live::trace_field)) return {};
    auto const field = from_bytes<live::trace_field>(rest.data());
    rest.remove_prefix(sizeof field);
    if (rest.size() < std::size_t{field.name_bytes} + field.text_bytes) return {};
    if (field.of == live::trace_field::type::cut) {
      is_cut = true;
    } else {
      // A reader of JSON keeps only one of two members with the same key.
      std::string const name = valid_utf8(rest.substr(0, field.name_bytes));
      std::string key = name;
      for (int use = 2; !taken.insert(key).second; ++use) key = formatted("{} ({})", name, use);
      write_value(args.key(key), field, rest.substr(field.name_bytes, field.text_bytes));
    }
    rest.remove_prefix(field.name_bytes + field.text_bytes);
  }
  if (is_cut) args.key("cut").boolean(true);
  return std::move(args.text);
}

void timeline::add(std::int64_t process, event_name const& name, live::trace_event const& event,
                   category const& its_category, std::string_view field_args, bool still_open) {
  constexpr std::size_t most_pending = 256U << 10;
  if (pending_.size() > most_pending) write_pending();
  bool const finite = event.has_value != 0 && std::isfinite(event.value);
  std::string value = still_open ? R"("open":true)" : "";
  if (event.has_value != 0) {
    // One NaN or infinity as a number would fail the whole load.
    value = formatted(R"("{0}":{2}{1}{2})", is_gpu_work(name.of) ? "bytes" : "value", event.value,
                      finite ? "" : "\"");
  }
  auto const end_event = [&] { end_with(pending_, value, its_category, event.color, field_args); };

  if (name.of == kind::start_end) {
    std::string const fields =
        formatted(R"({},"id2":{{"local":"{}"}})", name.fields, ++last_async_id_);
    begin_event('b', fields, process, event.track, event.begin_ns);
    end_event();
    begin_event('e', fields, process, event.track, event.end_ns);
    pending_ += '}';
  } else if (name.of == kind::mark || name.of == kind::counter) {
    // NVTX before counters had marks with payloads in their place.
    if (finite) {
      begin_event('C', name.counter_fields, process, event.track, event.begin_ns);
      end_with(pending_, value, {}, 0);  // Each argument of a counter is a series.
    }
    if (name.of == kind::mark || !finite) {
      std::int64_t const track = thread_track(process, event.track, name.domain);
      begin_event('i', name.fields, process, track, event.begin_ns);
      end_event();
    }
  } else {
    std::int64_t const track = is_gpu_work(name.of)
                                   ? gpu_track(process, event)
                                   : thread_track(process, event.track, name.domain);
    begin_event('X', name.fields, process, track, event.begin_ns);
    pending_ += R"(,"dur":)";
    append_microseconds(event.end_ns - event.begin_ns);
    end_event();
  }
}

void timeline::begin_event(char phase, std::string const& fields, std::int64_t process,
                           std::int64_t track, std::uint64_t ns) {
  (((pending_ += ",\n{\"ph\":\"") += phase) += "\",") += fields;
  append_number(pending_ += R"(,"pid":)", process);
  append_number(pending_ += R"(,"tid":)", track);
  pending_ += R"(,"ts":)";
  append_microseconds(elapsed(origin_ns_, ns));
}

void timeline::append_microseconds(std::uint64_t ns) {
  append_number(pending_, ns / 1000);
  append_number(pending_, 1000 + ns % 1000);
  pending_[pending_.size() - 4] = '.';
}

void timeline::write_name(char const* what, std::int64_t process, std::int64_t track,
                          std::string_view name) {
  begin_event('M', formatted(R"("name":"{}")", what), process, track, 0);
  pending_ += formatted(R"(,"args":{{"name":{}}}}})", json_string(name));
}

void timeline::name_thread(std::int64_t process, std::int64_t thread, std::string name) {
  // Nothing says when a thread ends. One that was forgotten and lives on just gets new tracks.
  constexpr std::size_t most_threads = 16384;
  if (threads_.size() == most_threads) threads_.clear();
  thread_tracks& tracks = threads_[{process, thread}];
  tracks.name = std::move(name);
  write_name("thread_name", process, thread, tracks.name);
  for (auto const& [domain, track] : tracks.by_domain) {
    write_name("thread_name", process, track, formatted("{} {} @{}", tracks.name, thread, domain));
  }
}

void timeline::name_stream(std::int64_t process, std::uint32_t stream, std::string name) {
  stream_names_[{process, stream}] = std::move(name);
  for (auto const& [key, lanes] : streams_) {
    if (std::get<0>(key) != process || std::get<2>(key) != stream) continue;
    for (lane const each : lanes) {
      write_name("thread_name", process, each.track,
                 stream_title(process, std::get<1>(key), stream));
    }
  }
}

std::string timeline::stream_title(std::int64_t process, std::uint32_t device,
                                   std::uint32_t stream) const {
  auto const given = stream_names_.find({process, stream});
  return formatted("GPU {} stream {}{}", device, stream,
                   given == stream_names_.end() ? "" : " (" + given->second + ")");
}

// Slices on a track must nest, and ranges of different domains need not.
std::int64_t timeline::thread_track(std::int64_t process, std::int64_t thread,
                                    std::string const& domain) {
  if (domain.empty()) return thread;
  thread_tracks& tracks = threads_[{process, thread}];
  auto const [found, added] = tracks.by_domain.try_emplace(domain, last_track_ + 1);
  if (added) {
    write_name("thread_name", process, ++last_track_,
               formatted("{} {} @{}", tracks.name, thread, domain));
  }
  return found->second;
}

// Work that overlaps within a stream, as the branches of a graph may, gets a further lane.
std::int64_t timeline::gpu_track(std::int64_t process, live::trace_event const& event) {
  auto& lanes = streams_[{process, event.detail, event.track}];
  auto free = std::find_if(lanes.begin(), lanes.end(),
                           [&](lane each) { return each.busy_until_ns <= event.begin_ns; });
  if (free == lanes.end()) {
    write_name("thread_name", process, ++last_track_,
               stream_title(process, event.detail, event.track));
    free = lanes.insert(lanes.end(), {last_track_, 0});
  }
  free->busy_until_ns = event.end_ns;
  return free->track;
}

// The file is opened here, once the program has started, so that a refused run replaces nothing.
void timeline::write_pending() {
  try {
    if (failure_.empty() && file_.get() < 0) {
      file_ = replace_file(path_, timeline_start);
    }
    if (failure_.empty()) write_all(file_, pending_, path_);
  } catch (std::exception const& error) {
    failure_ = error.what();
  }
  pending_.clear();
}

}  // namespace x3d2::prof
