/* The physical devices: listing them, and choosing one. */
#pragma once

#include "gpu/vulkan.h"

struct adapter {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    uint32_t compute_family;
    uint32_t transfer_family; /* one with a copy engine of its own, or else the compute family */
};

/* WANTED and ALLOW_SOFTWARE are as in struct gpu_request. */
bool adapter_choose(VkInstance instance, const char *wanted, bool allow_software,
                    struct adapter *chosen, struct error *error);
