/* SPDX-License-Identifier: BSD-3-Clause */
/* For authors of NVTX tools: how to learn what NVTX has no field for.
 *
 * Export either function, or both, from the library that NVTX_INJECTION64_PATH names. They are
 * called on the annotating thread, before the event. The strings live only for the call. `domain`
 * is the nvtxDomainHandle_t that the tool gave out, or null for the default domain. */
#pragma once

#define X3D2_NVTX_TOOL_SITE_SYMBOL "x3d2_nvtx_tool_site_v1"
#define X3D2_NVTX_TOOL_REGISTER_SYMBOL "x3d2_nvtx_tool_register_v1"

/* An event with fields has a structured payload. Its plain payload, if it has one, is then the
 * numeric entry of the schema that has this description. */
#define X3D2_NVTX_TOOL_PAYLOAD_DESCRIPTION "the event's payload"

#ifdef __cplusplus
extern "C" {
#endif

/* Called once for a registered name, and each time for a name sent as plain text. */
typedef void x3d2_nvtx_tool_site_fn(void const* domain, char const* name, char const* file,
                                    unsigned line);

enum x3d2_nvtx_unit { X3D2_NVTX_UNIT_NONE, X3D2_NVTX_UNIT_BYTES, X3D2_NVTX_UNIT_FLOPS };

/* One use of a name in the source. */
typedef struct x3d2_nvtx_call_site {
  char const* name;
  char const* file; /* null if the language gives none, as Fortran does */
  unsigned line;
  unsigned unit;              /* of the payload: an x3d2_nvtx_unit, or one added later */
  void const* return_address; /* where `file` is null, a return address at the site, or null */
} x3d2_nvtx_call_site;

/* Called once for each call site of a registered name. It returns the nvtxStringHandle_t that the
 * site's events will carry, so that the tool can tell two sites of one name apart. With null, they
 * carry the handle that the name was registered with. */
typedef void* x3d2_nvtx_tool_register_fn(void const* domain, x3d2_nvtx_call_site const* site);

#ifdef __cplusplus
}
#endif
