#pragma once

/// Marks what the library offers. All else in it is hidden.
#define CURLEW_PUBLIC __attribute__((visibility("default")))
