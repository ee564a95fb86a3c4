// SPDX-License-Identifier: BSD-3-Clause
// Everything but named fields (nvtx/fields.hpp), formatted names (nvtx/format.hpp), stream names
// (nvtx/cuda.hpp) and the test spy (nvtx/testing.hpp).
#pragma once

#include <x3d2/nvtx/version.h>
#include <x3d2/nvtx/async_range.hpp>
#include <x3d2/nvtx/attributes.hpp>
#include <x3d2/nvtx/counter.hpp>
#include <x3d2/nvtx/domain.hpp>
#include <x3d2/nvtx/label.hpp>
#include <x3d2/nvtx/mark.hpp>
#include <x3d2/nvtx/push_pop.hpp>
#include <x3d2/nvtx/scoped_range.hpp>
#include <x3d2/nvtx/status.hpp>
#include <x3d2/nvtx/thread.hpp>

// Last, for the sake of the one-file header.
#include <x3d2/nvtx/macros.hpp>
