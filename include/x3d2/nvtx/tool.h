/* For authors of NVTX tools: how to learn which file and line opened a range.
 *
 * Export a function of this name and type from the library that NVTX_INJECTION64_PATH names. It is
 * called on the annotating thread, before the event: once for a registered name, and each time for
 * a name sent as plain text. The strings live only for the call. */
#pragma once

#define X3D2_NVTX_TOOL_SITE_SYMBOL "x3d2_nvtx_tool_site_v1"

#ifdef __cplusplus
extern "C" {
#endif

/* `domain` is the nvtxDomainHandle_t that the tool gave out, or null for the default domain. */
typedef void x3d2_nvtx_tool_site_fn(void const* domain, char const* name, char const* file,
                                    unsigned line);

#ifdef __cplusplus
}
#endif
