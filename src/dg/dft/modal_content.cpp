#include "dg/dft/modal_content.hpp"

#include <Eigen/Dense>

#include "core/hash.hpp"
#include "device/launch.hpp"
#include "dg/time/system.hpp"

namespace curlew::dg {
namespace {

constexpr int sign_patterns = 16;

/// The matrix from nodal values to the coefficients of an orthonormal basis, in rising degree.
Eigen::MatrixXd to_graded_modes(const element::ReferenceElement& element) {
  const int nodes = element.node_count();
  Eigen::MatrixXd monomials(nodes, nodes);
  for (int degree = 0, column = 0; degree <= element.order(); ++degree) {
    for (int i = 0; i <= degree; ++i) {
      for (int j = 0; i + j <= degree; ++j, ++column) {
        for (int node = 0; const Barycentric& at : element.nodes()) {
          monomials(node++, column) =
              std::pow(at[1] - 0.25, i) * std::pow(at[2] - 0.25, j) * std::pow(at[3] - 0.25, degree - i - j);
        }
      }
    }
  }
  const Eigen::MatrixXd root_of_mass =
      Eigen::MatrixXd::NullaryExpr(nodes, nodes, [&](Eigen::Index row, Eigen::Index column) {
        return element.mass_factor()(static_cast<int>(row), static_cast<int>(column));
      });
  const Eigen::MatrixXd orthonormal = (root_of_mass * monomials).householderQr().householderQ();
  return orthonormal.transpose() * root_of_mass;
}

template <class T>
std::vector<EH<T>> weights_of(const element::ReferenceElement& element) {
  const Eigen::MatrixXd modes = to_graded_modes(element);
  const int nodes = element.node_count(), first_top = nodes - element.face_node_count();
  std::vector<EH<T>> weights(std::size_t{sign_patterns} * nodes * modal_signals);
  std::uint64_t counter = 0;
  for (int sum = 0; sum < sign_patterns * modal_signals; ++sum) {
    const int pattern = sum / modal_signals, signal = sum % modal_signals;
    for (int component = 0; component < field_components; ++component) {
      Eigen::RowVectorXd row = Eigen::RowVectorXd::Zero(nodes);
      for (int mode = signal < top_signals ? first_top : 0; mode < nodes; ++mode) {
        row += (hashed(counter++) % 2 == 0 ? 1 : -1) * modes.row(mode);
      }
      for (int node = 0; node < nodes; ++node) {
        EH<T>& own = weights[(pattern * nodes + node) * modal_signals + signal];
        (component < 3 ? own.E : own.H)[component % 3] = static_cast<T>(row[node]);
      }
    }
  }
  return weights;
}

template <class T>
std::vector<ModalEntry<T>> entries_of(const Discretisation& space, double hertz) {
  std::vector<ModalEntry<T>> entries;
  entries.reserve(space.part.elements.size());
  for (int index = 0; const mesh::PartElement& element : space.part.elements) {
    const Material& material = space.media.material(element.regions);
    const auto pattern = static_cast<int>(hashed(element.number.value()) % sign_patterns);
    entries.push_back(
        {space.tiling.slot(index++), pattern * space.element.node_count() * modal_signals,
         static_cast<T>(std::sqrt(std::abs(material.permittivity.mean() + material.susceptibility(hertz)))),
         static_cast<T>(std::sqrt(material.permeability.mean()))});
  }
  return entries;
}

}  // namespace

ModalContent::ModalContent(const Solver& solver, std::vector<double> hertz)
    : space_(solver.space()),
      hertz_(std::move(hertz)),
      tables_(space_.device),
      sums_(device::Buffer<DeviceComplex>::zeros(space_.device,
                                                 hertz_.size() * modal_signals * space_.part.size())) {
  solver.visit([&]<class T>(const System<T>& system) {
    const AddModalSamples<T> unbound{
        .items = space_.part.size(),
        .entries = tables_.keep(entries_of<T>(space_, hertz_[hertz_.size() / 2])).data(),
        .weights = tables_.keep(weights_of<T>(space_.element)).data(),
        .frequencies = static_cast<int>(hertz_.size()),
        .sums = sums_.data()};
    add_ = [this, unbound, &system](double time) {
      AddModalSamples<T> work = unbound;
      work.fields = system.fields().read_only();
      std::ranges::transform(hertz_, work.phasors, [&](double own) {
        return DeviceComplex{std::cos(two_pi * own * time), -std::sin(two_pi * own * time)};
      });
      for_each(space_.device, work.items, work);
    };
  });
}

std::vector<std::vector<ModalContent::Energies>> ModalContent::energies() const {
  const std::vector<DeviceComplex> sums = sums_.to_host();
  std::vector all(hertz_.size(), std::vector<Energies>(space_.part.size()));
  auto sum = sums.begin();
  for (std::vector<Energies>& of_elements : all) {
    for (int signal = 0; signal < modal_signals; ++signal) {
      for (int index = 0; Energies & own : of_elements) {
        const double joules = si::eps0 / 4 * volume_of(space_.part.elements[index++].corners) *
                              (sum->real * sum->real + sum->imaginary * sum->imaginary);
        ++sum;
        signal < top_signals ? own.top += joules / top_signals
                             : own.all += joules / (modal_signals - top_signals);
      }
    }
  }
  return all;
}

std::vector<ModalContent::Energies> ModalContent::of(const PhasorField& field, double hertz,
                                                     const Discretisation& space) {
  std::vector<Energies> all = of(field.real, hertz, space);
  for (auto own = all.begin(); const Energies& more : of(field.imaginary, hertz, space)) {
    *own = {own->top + more.top, own->all + more.all};
    ++own;
  }
  return all;
}

std::vector<ModalContent::Energies> ModalContent::of(const std::vector<ElementFields>& field, double hertz,
                                                     const Discretisation& space) {
  const Eigen::MatrixXd modes = to_graded_modes(space.element);
  std::vector<Energies> all(space.part.size());
#pragma omp parallel for
  for (int index = 0; index < space.part.size(); ++index) {
    const mesh::PartElement& element = space.part.elements[index];
    const Material& material = space.media.material(element.regions);
    const double quarter = volume_of(element.corners) / 4,
                 electric = quarter * si::eps0 *
                            std::abs(material.permittivity.mean() + material.susceptibility(hertz)),
                 magnetic = quarter * si::mu0 * material.permeability.mean();
    for (Eigen::Index mode = 0; mode < modes.rows(); ++mode) {
      EH<double> sum{};
      for (Eigen::Index node = 0; node < modes.cols(); ++node) {
        sum = sum + modes(mode, node) * field[index][node];
      }
      const double joules = electric * dot(sum.E, sum.E) + magnetic * dot(sum.H, sum.H);
      all[index].all += joules;
      if (mode >= modes.rows() - space.element.face_node_count()) all[index].top += joules;
    }
  }
  return all;
}

void ModalContent::serialize(const checkpoint::State& state) const {
  const checkpoint::RowLayout layout = checkpoint::RowLayout::of(
      checkpoint::all_elements_of(space_.part), [](int element) { return 2L * element; },
      {{std::ssize(hertz_) * modal_signals, 2L * space_.part.size()}, {2, 1}});
  state.rows<double>("modal_sums", {{{reinterpret_cast<double*>(sums_.data()), 2 * sums_.size()}, layout}});
}

}  // namespace curlew::dg
