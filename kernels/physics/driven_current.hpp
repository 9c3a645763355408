#pragma once

#include "physics/stage_time.hpp"
#include "physics/term_views.hpp"

namespace curlew::kernels {

/// An impressed current: adds a fixed pattern times the waveform to dE/dt. One item is one node.
template <class T>
struct DrivenCurrent {
  NodeItems items;
  const int* elements;  ///< null for all elements
  const Vec3<T>* pattern;
  StepValue strength;
  RateSink<T> rates;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const NodeItems::Item at = items[item];
    if (at.entry < items.entries) {
      rates.add(elements != nullptr ? elements[at.entry] : at.entry, at.node,
                static_cast<T>(strength()) * pattern[item]);
    }
  }
};

}  // namespace curlew::kernels
