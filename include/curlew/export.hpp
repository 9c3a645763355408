#pragma once

/// Marks a symbol that the shared library exports. All others are hidden.
#define CURLEW_PUBLIC __attribute__((visibility("default")))
