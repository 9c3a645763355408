#pragma once

#include "config/table.hpp"

namespace curlew::mesh::model {

/// Reads a table of `parameters`. One with a unit of length is converted to the case's unit.
Constants read_parameters(const config::Table& owner);

/// Reads lengths that may be formulas in a model's parameters.
class Lengths {
 public:
  explicit Lengths(const config::Table& model)
      : parameters_(read_parameters(model)), unit_(model.length_unit()) {}

  double operator()(const config::Value& value) const;
  /// `part` is named in the error.
  double positive(const config::Value& value, const std::string& part) const;
  Point point(const config::Value& value) const;
  /// A length in the case's unit, for messages.
  std::string shown(double metres) const;

 private:
  Constants parameters_;
  double unit_;
};

}  // namespace curlew::mesh::model
