// Only the driver's calls are watched. Every call of the runtime library that does anything leads
// to one, with the same correlation id.
#ifdef X3D2_PROF_BUILD_CUPTI
#include "recorder/gpu/cupti_calls.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>

#include "recorder/connection.hpp"
#include "recorder/gpu/cupti_records.hpp"
#include "recorder/gpu/join.hpp"

namespace x3d2::prof::recorder::gpu {
namespace {

enum class effect : std::uint8_t {
  none,
  launches_kernel,
  launches_graph,
  synchronises,
  begins_capture,
  ends_capture
};

struct function {
  charging::purpose does;
  effect has;
};

cupti_library const* cupti;
std::array<function, 2048> functions;  // By callback id.
std::atomic<int> captures;             // A launch on a stream that is being captured runs nothing.

bool has_any(std::string_view call, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) {
    return call.find(part) != std::string_view::npos;
  });
}

// These only look something up, and libraries call them several times for each launch.
bool is_worth_watching(std::string_view call) {
  return !has_any(call, {"cuCtxGet", "Current", "cuDeviceGet", "CtxGetState", "cuGet", "GetName",
                         "cuOccupancy", "cuPointerGet", "cuStreamGet", "IsCapturing"});
}

// By name, so that calls which a newer CUDA adds are covered too.
effect effect_of(std::string_view call) {
  if (has_any(call, {"MultiDevice"})) return effect::none;
  if (has_any(call, {"cuLaunchKernel", "cuLaunchCooperative"})) return effect::launches_kernel;
  if (has_any(call, {"cuGraphLaunch"})) return effect::launches_graph;
  if (has_any(call, {"Synchronize"})) return effect::synchronises;
  if (has_any(call, {"cuStreamBeginCapture"})) return effect::begins_capture;
  return has_any(call, {"cuStreamEndCapture"}) ? effect::ends_capture : effect::none;
}

std::uint32_t launched_graph(CUpti_CallbackData const& call) {
  std::uint32_t id = charging::unknown_graph;
  // The graph is the first parameter.
  if (cupti->GetGraphExecId) {
    cupti->GetGraphExecId(*static_cast<CUgraphExec const*>(call.functionParams), &id);
  }
  return id;
}

void on_entry(CUpti_CallbackId id, CUpti_CallbackData const& call) {
  auto const [does, has] = functions[id];
  if (has == effect::synchronises) *call.correlationData = shared_clock().now();
  bool const runs_kernel = has == effect::launches_kernel && captures <= 0;
  note_call(
      {call.correlationId, id, has == effect::launches_graph ? launched_graph(call) : 0, does},
      runs_kernel ? text_or_empty(call.symbolName) : std::string_view{});
}

void on_exit(CUpti_CallbackId id, CUpti_CallbackData const& call) {
  auto const result = *static_cast<CUresult const*>(call.functionReturnValue);
  note_return(result == CUDA_SUCCESS           ? charging::outcome::done
              : result == CUDA_ERROR_NOT_READY ? charging::outcome::not_ready
                                               : charging::outcome::failed);
  if (functions[id].has == effect::begins_capture && result == CUDA_SUCCESS) ++captures;
  if (functions[id].has == effect::ends_capture && captures > 0) --captures;
  if (functions[id].has == effect::synchronises) {
    collect_after_wait(elapsed(*call.correlationData, shared_clock().now()));
  }
}

void on_call(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, void const* data) {
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API || id >= functions.size()) return;
  auto const& call = *static_cast<CUpti_CallbackData const*>(data);
  (call.callbackSite == CUPTI_API_ENTER ? on_entry : on_exit)(id, call);
}

}  // namespace

CUpti_SubscriberHandle watch_calls(cupti_library const& library) {
  cupti = &library;
  CUpti_SubscriberHandle subscriber = nullptr;
  CUptiResult const subscribed = cupti->Subscribe(&subscriber, on_call, nullptr);
  cupti->check(subscribed, subscribed == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED
                               ? "another tool has taken CUPTI"
                               : "CUPTI did not start");
  for (CUpti_CallbackId id = 1; id < functions.size(); ++id) {
    char const* text = nullptr;
    if (cupti->GetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &text) != CUPTI_SUCCESS) continue;
    std::string_view const name = text_or_empty(text);
    if (name.empty() || !is_worth_watching(name)) continue;
    functions[id] = {charging::purpose_of(name), effect_of(name)};
    // A CUPTI that is newer than the driver refuses the calls that the driver does not have.
    CUptiResult const result = cupti->EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    if (result == CUPTI_SUCCESS || id != CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel) continue;
    cupti->Unsubscribe(subscriber);
    cupti->check(result, "CUPTI does not report launches");
  }
  return subscriber;
}

}  // namespace x3d2::prof::recorder::gpu
#endif
