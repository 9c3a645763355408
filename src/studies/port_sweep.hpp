#pragma once

#include "studies/transient.hpp"

namespace curlew::studies {

/// Drives each port in turn, with a pass for each. The first pass is a transient study's, whose source is the
/// pulse into the first port. Only the monitors that ask for more passes take part in the others.
class PortSweep final : public TransientStudy {
 public:
  using TransientStudy::TransientStudy;

 private:
  std::vector<monitors::Monitor*> start_later_pass(int pass) override;
};

}  // namespace curlew::studies
