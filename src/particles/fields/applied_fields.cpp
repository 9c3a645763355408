#include "particles/fields/applied_fields.hpp"

#include <algorithm>

#include "core/formula.hpp"

namespace curlew::particles {
namespace {

bool reads_variable(const Instruction& instruction) { return is_variable(instruction.operation); }

/// Appends the sum of the formulas for one of the six components. Constant ones go to `uniform` instead.
void add_component(const std::vector<AppliedFieldSettings>& settings, int component, AppliedFields& fields) {
  const bool is_electric = component < 3;
  double& uniform = (is_electric ? fields.uniform.E : fields.uniform.B)[component % 3];
  fields.formulas.push_back({Operation::number, 0});
  for (const AppliedFieldSettings& each : settings) {
    const auto* both = std::get_if<FormulaFields>(&each);
    if (both == nullptr || (is_electric ? both->E : both->B).empty()) continue;
    const Formula& formula = (is_electric ? both->E : both->B)[component % 3];
    const std::vector<Instruction>& program = formula.program();
    if (component + 1 + stack_depth(program) > formula_stack_size) {
      throw InputError(formula.origin(),
                       "the formula is nested too deeply. Split it over two [[applied_field]] tables.");
    }
    if (std::ranges::none_of(program, reads_variable)) {
      std::array<double, formula_stack_size> stack{};
      run_formulas(program.data(), static_cast<int>(program.size()), {}, 0.0, stack.data());
      if (!std::isfinite(stack[0])) throw InputError(formula.origin(), "the formula is not finite.");
      uniform += stack[0];
      continue;
    }
    fields.formulas.insert(fields.formulas.end(), program.begin(), program.end());
    fields.formulas.push_back({Operation::add, 0});
    fields.has_e = fields.has_e || is_electric;
  }
  fields.has_e = fields.has_e || (is_electric && uniform != 0);
}

}  // namespace

double AppliedFields::highest_frequency() const {
  double highest = 0;
  for (const FieldMap& map : maps) highest = std::max(highest, map.frequency);
  for (const SavedMode& mode : modes) highest = std::max(highest, mode.frequency);
  return highest;
}

void AppliedFields::turn(const RfField& field, double radians) {
  for (std::size_t i = field.first_map; i < field.end_map; ++i) maps[i].phase += radians;
  const double cosine = std::cos(radians), sine = std::sin(radians);
  for (std::size_t i = field.first_mode; i < field.end_mode; ++i) {
    for (kernels::FourVectors<double>& term : modes[i].series) {
      const auto [e, b, later_e, later_b] = term.at;
      term = {{cosine * e + sine * later_e, cosine * b + sine * later_b, cosine * later_e - sine * e,
               cosine * later_b - sine * b}};
    }
  }
}

AppliedFields load_applied_fields(const std::vector<AppliedFieldSettings>& settings, Log& log) {
  AppliedFields fields;
  for (int component = 0; component < 6; ++component) add_component(settings, component, fields);
  if (std::ranges::none_of(fields.formulas, reads_variable)) fields.formulas.clear();
  fields.formulas_use_time = std::ranges::count(fields.formulas, Operation::t, &Instruction::operation) > 0;
  for (const AppliedFieldSettings& each : settings) {
    const auto note_rf = [&, first_map = fields.maps.size(),
                          first_mode = fields.modes.size()](const auto& own) {
      fields.rf_fields.push_back({first_map, fields.maps.size(), first_mode, fields.modes.size(),
                                  own.counts_from_the_crest ? std::optional(own.phase) : std::nullopt,
                                  own.origin});
    };
    if (const auto* mode = std::get_if<ModeSettings>(&each)) {
      fields.modes.push_back(load_mode(*mode, log));
      fields.has_e = true;
      note_rf(*mode);
    }
    const auto* const own = std::get_if<MapSettings>(&each);
    if (own == nullptr) continue;
    for (FieldMap& map : load_field_maps(*own, log)) {
      fields.has_e = fields.has_e || map.is_electric;
      fields.maps.push_back(std::move(map));
    }
    if (own->frequency) note_rf(*own);
  }
  return fields;
}

}  // namespace curlew::particles
