#include "mesh/shapes/lengths.hpp"

#include <fmt/format.h>

#include <regex>

#include "core/text.hpp"

namespace curlew::mesh::model {

Constants read_parameters(const config::Table& owner) {
  Constants parameters;
  const std::optional<config::Value> table = owner.find("parameters");
  if (!table) return parameters;
  static const std::regex identifier("[A-Za-z_][A-Za-z0-9_]*");
  for (const auto& [name, value] : table->members()) {
    if (constexpr std::size_t longest = 100; name.size() > longest || !std::regex_match(name, identifier)) {
      value.fail(
          "a parameter's name has up to 100 letters, digits and underscores, and starts with no digit.");
    }
    parameters[name] =
        value.is_text() ? value.quantity(quantity::length) / owner.length_unit() : value.number();
  }
  return parameters;
}

double Lengths::operator()(const config::Value& value) const {
  if (!value.is_text() || is_quantity(value.text())) return value.quantity(quantity::length);
  const double length = unit_ * evaluate_formula(value.text(), parameters_, value.origin());
  if (!std::isfinite(length)) value.fail("with these parameters, the formula has no finite value.");
  return length;
}

double Lengths::positive(const config::Value& value, const std::string& part) const {
  const double length = (*this)(value);
  if (length > 0) return length;
  value.fail(
      fmt::format("this length of \"{}\" comes to {}, and must be above 0.", excerpt(part), shown(length)));
}

Point Lengths::point(const config::Value& value) const {
  const std::vector<config::Value> items = value.three("lengths");
  return {(*this)(items[0]), (*this)(items[1]), (*this)(items[2])};
}

std::string Lengths::shown(double metres) const { return fmt::format("{:g}", metres / unit_); }

}  // namespace curlew::mesh::model
