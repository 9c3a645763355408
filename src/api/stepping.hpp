#pragma once

#include "context.hpp"
#include "studies/stepped_run.hpp"

namespace curlew {

/// How a Simulation advances.
class Stepping : Immovable {
 public:
  /// The fields alone, to any time. The context must outlive each.
  static std::unique_ptr<Stepping> open_ended(const Case& setup, Context& context);
  /// A whole run.
  static std::unique_ptr<Stepping> recorded(const Case& setup, const std::filesystem::path& folder,
                                            bool resumes, Context& context);
  virtual ~Stepping() = default;

  virtual simulation::FieldModel& model() = 0;
  /// Null unless it is recorded.
  virtual studies::SteppedRun* run() { return nullptr; }

  virtual double time() const = 0;
  virtual double time_step() const = 0;
  /// Neither goes back.
  virtual void step(std::int64_t count) = 0;
  virtual void step_to(double time) = 0;
  /// Throws if the fields may not be replaced now.
  virtual void expect_new_fields() = 0;
};

}  // namespace curlew
