/* SPDX-License-Identifier: BSD-3-Clause */
#pragma once

/* major * 10000 + minor * 100 + patch */
#define X3D2_NVTX_VERSION 10200
