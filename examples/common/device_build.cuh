#pragma once

namespace examples {

// Whether the file that includes this one is compiled with -G, which turns the optimiser off.
#ifdef __CUDACC_DEBUG__
constexpr bool compiled_for_device_debug = true;
#else
constexpr bool compiled_for_device_debug = false;
#endif

}  // namespace examples
