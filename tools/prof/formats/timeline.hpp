// Streams the recorders' events to a file that Perfetto opens.
//
// The file is Chrome's JSON as a bare array with one event a line, the one form that still loads
// when it is cut short.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "common/live_format.hpp"
#include "model/profile.hpp"
#include "system/files.hpp"

namespace x3d2::prof {

/// Perfetto wants a metadata event first. Every later event begins with a comma and a line break.
inline constexpr std::string_view timeline_start =
    R"([{"ph":"M","name":"process_labels","pid":0,"args":{}})";

/// A metadata event of our own, which gives the time of day at its time stamp.
inline constexpr std::string_view clock_event_name = "x3d2_clock";

class timeline {
 public:
  /// Times are on the run's clock, and are written from `origin_ns`.
  timeline(fs::path path, run_description const& run, std::uint64_t origin_ns);

  struct event_name {
    kind of;
    std::string domain;
    std::string fields;  ///< The name and category, as JSON.
    std::string counter_fields;
  };
  static event_name name_for(kind of, label const& id);

  /// An event's fields as members of its `args`. Nothing if they are damaged.
  static std::optional<std::string> args_of(std::string_view packed_fields);

  void name_process(std::int64_t process, std::optional<int> rank);
  void name_thread(std::int64_t process, std::int64_t thread, std::string name);
  void name_stream(std::int64_t process, std::uint32_t stream, std::string name);
  void forget_process(std::int64_t process);

  /// `field_args` comes from `args_of`.
  void add(std::int64_t process, event_name const& name, live::trace_event const& event,
           category const& its_category, std::string_view field_args = {}, bool still_open = false);
  void add_open(std::vector<open_interval> const& still_open);

  /// After a failure, events are taken and dropped. finish() throws the first cause.
  void flush(run_clock const& clock);
  void fail(std::string cause);
  void finish(run_clock const& clock);

 private:
  struct thread_tracks {
    std::string name;
    std::map<std::string, std::int64_t> by_domain;
  };

  struct lane {
    std::int64_t track;
    std::uint64_t busy_until_ns;
  };

  void begin_event(char phase, std::string const& fields, std::int64_t process, std::int64_t track,
                   std::uint64_t ns);
  void append_microseconds(std::uint64_t ns);
  void write_name(char const* what, std::int64_t process, std::int64_t track,
                  std::string_view name);
  std::int64_t thread_track(std::int64_t process, std::int64_t thread, std::string const& domain);
  std::int64_t gpu_track(std::int64_t process, live::trace_event const& event);
  std::string stream_title(std::int64_t process, std::uint32_t device, std::uint32_t stream) const;
  void write_time_of_day(run_clock const& clock);
  void write_pending();

  fs::path path_;
  std::uint64_t origin_ns_, next_reading_ns_ = 0;
  std::string program_;
  std::optional<int> rank_;
  descriptor file_;
  std::string pending_, failure_;
  std::map<std::pair<std::int64_t, std::int64_t>, thread_tracks> threads_;
  std::map<std::tuple<std::int64_t, std::uint32_t, std::uint32_t>, std::vector<lane>> streams_;
  std::map<std::pair<std::int64_t, std::uint32_t>, std::string> stream_names_;
  std::int64_t last_track_ = 1 << 22;  // Above every real thread id.
  std::uint64_t last_async_id_ = 0;
};

}  // namespace x3d2::prof
