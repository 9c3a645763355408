// Cases with layers, waves and ports, and what they write.
#pragma once

#include "core/complex.hpp"
#include "support/environment.hpp"
#include "support/meshes.hpp"

namespace curlew::test {

/// Whether the build has meshed those of models.cmake.
bool has_models();
fs::path model_file(const std::string& name);

/// Skips its tests if the build has not meshed the models.
template <class Base>
class WithModels : public Base {
 protected:
  void SetUp() override {
    Base::SetUp();
    if (!has_models()) GTEST_SKIP() << "the build found no Gmsh";
  }
};

/// One of models.cmake by its name, or else the text of a mesh file.
struct Model {
  std::string name, text;

  Model() = default;
  Model(const char* built) : name(built) {}   // NOLINT(google-explicit-constructor)
  Model(const Mesh& mesh, double scale = 1);  // NOLINT(google-explicit-constructor)
};

/// For a case that has its own [model] or [mesh].
inline const Model as_in_the_case;

/// A Touchstone file of one or two ports.
struct Network {
  std::vector<double> hertz;
  std::vector<Complex> s11, s21, s12, s22;
};

/// A finished run, on so many of the test's ranks.
class Outcome {
 public:
  Outcome(const Model& model, const std::string& toml, Backend backend,
          std::vector<std::string> overrides = {}, int ranks = 1);

  const std::vector<std::string>& warnings() const { return warnings_; }
  fs::path file(const std::string& name) const { return folder_ / "out" / name; }
  Columns table(const std::string& monitor) const { return read_csv(file(monitor + ".csv")); }
  Network network(const std::string& name) const;

  /// From summary.json, by a JSON pointer. Null gives NaN.
  double summary(const std::string& pointer) const;

 private:
  ScratchFolder folder_;
  std::vector<std::string> warnings_;
};

/// The message with which such a run is refused.
std::string refusal_of(const Model& model, const std::string& toml,
                       const std::vector<std::string>& overrides = {});

/// A guide along z from 0, in mm, whose regions 1, 2 and so on have these lengths.
Mesh guide(double width, double height, const std::vector<double>& lengths, std::array<int, 3> cells);

/// S11 and S21 of a piece of line, at its ends. Its impedance is relative to that of the line around it.
std::pair<Complex, Complex> slab_in_a_line(double impedance, double radians);

double decibels(double amplitude);

}  // namespace curlew::test
