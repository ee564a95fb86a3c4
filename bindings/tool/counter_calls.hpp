// SPDX-License-Identifier: BSD-3-Clause
// NVTX's counter extension. Each number of a group is a counter of its own, `group.field`.
#pragma once

#include <string>

#include "core_calls.hpp"

namespace x3d2::nvtx::tool {

template <class Tool>
class counter_calls {
 public:
  static void attach(abi::extension const& extension) {
    namespace slots = abi::counters;
    if (extension.version != slots::version) return Tool::skip(unread::extension);
    fill_table(extension, {{slots::register_counter, &register_counter},
                           {slots::sample_integer, &sample_number<std::int64_t>},
                           {slots::sample_real, &sample_number<double>},
                           {slots::sample_bytes, &sample_bytes},
                           {slots::sample_nothing, &sample_nothing},
                           {slots::submit_batch, &submit_batch}});
  }

 private:
  struct series {
    from_malloc::string name;
    std::size_t offset;
    scalar_type type;
    mutable number last;
  };

  struct counter {
    list<series> parts;
    std::size_t sample_size = 0;
    bool is_whole = true;  ///< All that a sample holds is understood.
  };

  static counter counter_of(nvtxDomainHandle_t domain, std::string_view name, std::uint64_t type) {
    schema const* const layout = definitions<schema>::find(domain, type);
    if (layout == nullptr) {
      scalar_type const single = scalar_type_of(type);
      return {{series{from_malloc::string{name}, 0, single, {}}}, single.size, true};
    }
    counter group{{}, layout->size, layout->is_whole};
    for (entry const& part : layout->entries) {
      if (part.is_timestamp) continue;
      series member{from_malloc::string{name}, part.offset, scalar_type_of(part.type), {}};
      if (member.type.read == nullptr || !part.is_plain() || part.offset == entry::unknown) {
        group.is_whole = false;
        continue;
      }
      if (!name.empty()) member.name += '.';
      member.name += part.is_named ? part.name.c_str() : std::to_string(group.parts.size());
      group.parts.push_back(std::move(member));
    }
    return group;
  }

  static std::uint64_t register_counter(nvtxDomainHandle_t domain,
                                        abi::counters::description const* given) {
    if (given == nullptr) return 0;
    std::string_view const name = text_or_empty(given->name);
    fingerprint content{given->schema};
    content.add(name);
    std::uint64_t const id = given->id != 0 ? given->id : content.id();
    Tool::guarded([&] {
      definitions<counter>::define(domain, id, content, counter_of(domain, name, given->schema));
    });
    return id;
  }

  /// Any thread may sample a counter.
  static void copy_shared(number const& from, number& to) noexcept {
    __atomic_store_n(&to.bits, __atomic_load_n(&from.bits, __ATOMIC_RELAXED), __ATOMIC_RELAXED);
    number::type type{};
    __atomic_load(&from.of, &type, __ATOMIC_RELAXED);
    __atomic_store(&to.of, &type, __ATOMIC_RELAXED);
  }

  static void send(nvtxDomainHandle_t domain, series const& to, number value) {
    if (!value) return Tool::skip(unread::counter_sample);
    copy_shared(value, to.last);
    event seen;
    seen.text = to.name;
    seen.payload = value;
    Tool::sample(domain, seen);
  }

  /// Sends what `value_of` gives for each number of the counter.
  template <class Source>
  static void sample(nvtxDomainHandle_t domain, std::uint64_t id, Source value_of) {
    counter const* const known = definitions<counter>::find(domain, id);
    if (known == nullptr || !known->is_whole) Tool::skip(unread::counter_sample);
    if (known == nullptr) return;
    for (series const& part : known->parts) send(domain, part, value_of(part));
  }

  template <class Value>
  static void sample_number(nvtxDomainHandle_t domain, std::uint64_t id, Value value) {
    bool is_first = true;
    sample(domain, id, [&](series const&) {
      return std::exchange(is_first, false) ? number::from(value) : number{};
    });
  }

  static void sample_bytes(nvtxDomainHandle_t domain, std::uint64_t id, void const* bytes,
                           std::size_t size) {
    sample(domain, id, [&](series const& part) {
      bool const readable =
          bytes != nullptr && part.type.read != nullptr && part.offset + part.type.size <= size;
      return readable ? part.type.read(static_cast<char const*>(bytes) + part.offset) : number{};
    });
  }

  static void sample_nothing(nvtxDomainHandle_t domain, std::uint64_t id, std::uint8_t reason) {
    sample(domain, id, [&](series const& part) {
      number value = reason == abi::counters::zero ? number::from(0) : number{};
      if (reason == abi::counters::unchanged) copy_shared(part.last, value);
      return value;
    });
  }

  /// The batch's own times are on a clock of the program's, and are not read.
  static void submit_batch(nvtxDomainHandle_t domain, abi::counters::batch const* batch) {
    if (batch == nullptr || batch->samples == nullptr) return;
    counter const* const known = definitions<counter>::find(domain, batch->counter);
    if (known == nullptr || known->sample_size == 0) return Tool::skip(unread::counter_sample);
    for (std::size_t at = 0; at < batch->size; at += known->sample_size) {
      sample_bytes(domain, batch->counter, static_cast<char const*>(batch->samples) + at,
                   batch->size - at);
    }
  }
};

}  // namespace x3d2::nvtx::tool
