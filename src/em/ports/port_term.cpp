#include "em/ports/port_term.hpp"

#include <fmt/format.h>

#include <Eigen/Dense>
#include <cmath>
#include <map>
#include <span>

#include "device/launch.hpp"
#include "dg/time/system.hpp"
#include "element/reference_face.hpp"
#include "em/ports/sheet_nodes.hpp"

namespace curlew::em {
namespace {

using Eigen::MatrixXd;

int size_of(const auto& list) { return static_cast<int>(list.size()); }

/// Any port but a lumped one absorbs by itself what its patterns miss.
double conductance_of(const PortSheet& port, const mesh::LocalFace& face, const dg::Discretisation& space) {
  return port.is_lumped ? 0 : 1 / space.media.impedance(space.part[face.element]);
}

/// A port's patterns in the solver's units, with three rows for each node. See port_circuit.hpp for the
/// symbols.
struct Patterns {
  Patterns(const std::vector<FaceField>& fields, std::span<const Tensor> weights,
           const dg::Discretisation& space)
      : currents(3 * weights.size(), fields.size()), tests(currents.rows(), currents.cols()) {
    const element::ReferenceFace reference(space.element);
    const int per_face = space.element.face_node_count();
    const double length = space.scales.metres();
    for (Eigen::Index column = 0; const FaceField& own : fields) {
      for (std::int64_t node = 0; node < std::ssize(own);) {
        const auto first = own.begin() + node;
        for (const Vec3<double>& moment : reference.mass* std::vector(first, first + per_face)) {
          const Vec3<double> test = weights[node] * (length * moment), current = length * own[node];
          tests.col(column).segment<3>(3 * node) << test.x, test.y, test.z;
          currents.col(column).segment<3>(3 * node++) << current.x, current.y, current.z;
        }
      }
      ++column;
    }
  }

  /// κ.
  MatrixXd coupling() const { return tests.transpose() * currents; }

  MatrixXd currents, tests;
};

/// The solution of the circuit behind a port, with a column for each of its inputs.
struct Circuit {
  Circuit(const PortSheet& port, const MatrixXd& coupling) {
    const Termination& termination = port.model->termination;
    const Eigen::Index patterns = coupling.rows(), signals = termination.signal_count();
    const double resistance = port.model->resistance / si::z0;
    const MatrixXd direct = MatrixXd::NullaryExpr(
        signals, signals,
        [&](Eigen::Index row, Eigen::Index column) { return termination.direct[row][column]; });

    // These have a column for each J, and then for each input.
    const MatrixXd unknowns = MatrixXd::Identity(2 * patterns + signals, 2 * patterns + signals);
    const MatrixXd all_voltages =
        coupling * unknowns.topRows(patterns) + unknowns.middleRows(patterns, patterns);
    const MatrixXd v = all_voltages.topRows(signals);
    // A lumped port's branches have one voltage, and their currents add up. Any other sheet is a load by
    // itself.
    const MatrixXd i = port.is_lumped ? MatrixXd(-unknowns.topRows(patterns).colwise().sum())
                                      : v / resistance - unknowns.topRows(patterns);
    MatrixXd equations = all_voltages.rowwise() - all_voltages.row(0);
    equations.topRows(signals) =
        v - resistance * i - direct * (v + resistance * i) - unknowns.bottomRows(signals);

    injected = -equations.leftCols(patterns).partialPivLu().solve(equations.rightCols(patterns + signals));
    voltages = v.leftCols(patterns) * injected + v.rightCols(injected.cols());
    currents = i.leftCols(patterns) * injected + i.rightCols(injected.cols());
    leaving = voltages + resistance * currents;
  }

  MatrixXd injected, voltages, currents, leaving;
};

/// One GPU thread adds up a slice of nodes, and another all the slices. This many balance their times.
int slices_for(int nodes) {
  constexpr double sums_per_node = 12;  // in the time that it takes to read one
  return std::min(nodes, static_cast<int>(std::ceil(std::sqrt(sums_per_node * nodes))));
}

Eigen::RowVectorXd row_of(std::span<const double> values) {
  return Eigen::RowVectorXd::Map(values.data(), std::ssize(values));
}

/// The constants of some ports, on the host, one port after another.
template <class T>
struct PortTables {
  std::vector<PortPlace> places;
  SheetNodes<T> sheet;
  std::vector<Vec3<T>> tests, currents;
  std::vector<int> port_of_item;
  int sum_count = 0;
  std::vector<double> gains;
  std::vector<InputRow> inputs;
  std::vector<PoleRow> poles;
  std::vector<ReadingRow> readings;
  std::vector<int> drives;  ///< their places in the PortSignals

  void add(const PortSheet& port, const dg::Discretisation& space) {
    const int index = size_of(places), first_node = size_of(sheet.nodes);
    for (const mesh::LocalFace& face : port.faces) {
      sheet.add(face, conductance_of(port, face, space), space);
    }
    for (PortNode<T>& node : std::span(sheet.nodes).subspan(first_node)) node.port = index;
    const Patterns patterns(port.model->patterns, std::span(sheet.weights).subspan(first_node), space);
    const Circuit circuit(port, patterns.coupling());

    const int nodes = size_of(sheet.nodes) - first_node, slices = slices_for(nodes);
    const int count = size_of(port.model->patterns);
    const PortPlace place{first_node,
                          nodes,
                          size_of(tests),
                          count,
                          size_of(port_of_item),
                          sum_count,
                          slices,
                          size_of(inputs),
                          static_cast<int>(circuit.injected.cols()),
                          size_of(currents)};
    places.push_back(place);
    append(patterns.tests, tests);
    append(patterns.currents * circuit.injected, currents);
    for (int pattern = 0; pattern < count; ++pattern, sum_count += slices) {
      inputs.push_back({run_of(Eigen::RowVectorXd::Ones(slices), sum_count)});
      if (pattern % OpenVoltages<T>::patterns_per_item == 0) {
        port_of_item.insert(port_of_item.end(), slices, index);
      }
    }
    add_termination(port.model->termination, circuit, place.first_input, space.scales.seconds());
    for (int mode = 0; mode < port.model->listed; ++mode) drives.push_back(port.place.drive + mode);
    add_readings(port, circuit, place.first_input);
  }

 private:
  static void append(const MatrixXd& fields, std::vector<Vec3<T>>& all) {
    for (const auto& vector : MatrixXd::Map(fields.data(), 3, fields.size() / 3).colwise()) {
      all.push_back(convert<T>(Vec3<double>{vector[0], vector[1], vector[2]}));
    }
  }

  /// Without the zeros at its ends.
  GainRun run_of(const Eigen::RowVectorXd& own, int first) {
    int begin = 0, end = size_of(own);
    while (begin < end && own[begin] == 0) ++begin;
    while (begin < end && own[end - 1] == 0) --end;
    gains.insert(gains.end(), own.begin() + begin, own.begin() + end);
    return {size_of(gains) - (end - begin), first + begin, end - begin};
  }

  void add_termination(const Termination& termination, const Circuit& circuit, int first_input,
                       double seconds) {
    const int signals = termination.signal_count(), first_drive = size_of(drives);
    for (int signal = 0; signal < signals; ++signal) {
      std::vector<double> of_state;
      for (const Termination::Pole& pole : termination.poles) {
        of_state.insert(of_state.end(), {pole.residues[signal].real(), -pole.residues[signal].imag()});
      }
      inputs.push_back({{},
                        run_of(row_of(of_state), 2 * size_of(poles)),
                        run_of(row_of(std::span(termination.direct[signal]).subspan(signals)), first_drive)});
    }
    for (const Termination::Pole& pole : termination.poles) {
      poles.push_back({pole.decay * seconds, pole.frequency * seconds,
                       run_of(row_of(std::span(pole.gains).first(signals)) * circuit.leaving, first_input),
                       run_of(row_of(std::span(pole.gains).subspan(signals)), first_drive)});
    }
  }

  void add_readings(const PortSheet& port, const Circuit& circuit, int first_input) {
    for (int signal = 0; signal < circuit.voltages.rows(); ++signal) {
      readings.push_back({port.place.signal + 2 * signal, run_of(circuit.voltages.row(signal), first_input)});
      readings.push_back(
          {port.place.signal + 2 * signal + 1, run_of(circuit.currents.row(signal), first_input)});
    }
    for (int mode = 0; mode < port.model->listed; ++mode) {
      const ModeSample shape = port.model->modes[mode].at(port.centre_hertz);
      const auto real_row = [](const std::vector<Complex>& values) -> Eigen::RowVectorXd {
        return Eigen::RowVectorXcd::Map(values.data(), std::ssize(values)).real();
      };
      readings.push_back(
          {port.place.mode + 2 * mode, run_of(real_row(shape.h) * circuit.voltages, first_input)});
      readings.push_back(
          {port.place.mode + 2 * mode + 1, run_of(real_row(shape.e) * circuit.currents, first_input)});
    }
  }
};

template <class T>
class PortTerm final : public dg::Term<T> {
 public:
  PortTerm(const dg::Discretisation& space, const std::vector<const PortSheet*>& ports,
           std::shared_ptr<PortSignals> signals)
      : device_(space.device),
        signals_(std::move(signals)),
        poles_per_port_(std::ssize(ports.front()->model->termination.poles)) {
    PortTables<T> tables;
    for (const PortSheet* port : ports) {
      tables.add(*port, space);
      first_faces_.push_back(port->faces.front());
      // A gap's capacitance is about its size.
      double area = 0;
      for (const mesh::LocalFace& face : port->faces) area += space.part.triangle(face).area();
      noise_.insert(noise_.end(), 2 * poles_per_port_,
                    port->is_lumped ? std::sqrt(space.scales.metres() / std::sqrt(area)) : 0);
    }
    faces_ = tables.sheet.faces;
    drive_places_ = tables.drives;
    places_ = {device_, tables.places};
    nodes_ = {device_, tables.sheet.nodes};
    tests_ = {device_, tables.tests};
    currents_ = {device_, tables.currents};
    port_of_item_ = {device_, tables.port_of_item};
    gains_ = {device_, tables.gains};
    input_rows_ = {device_, tables.inputs};
    pole_rows_ = {device_, tables.poles};
    reading_rows_ = {device_, tables.readings};

    const auto in_each_column = [&](std::size_t count) {
      return device::Buffer<double>(device_, count * space.scheme.columns);
    };
    sum_count_ = tables.sum_count;
    sums_ = in_each_column(sum_count_);
    inputs_ = in_each_column(input_rows_.size());
    drives_ = in_each_column(drive_places_.size());
  }

  std::int64_t state_size() const override { return 2 * std::ssize(pole_rows_); }
  dg::StateTable state_table() const override {
    const std::int64_t each = 2 * poles_per_port_;
    const auto start_of = [&](int port) { return port * each; };
    return {fmt::format("ports_{}", each), checkpoint::RowLayout::of(first_faces_, start_of, {{each, 1}})};
  }
  std::vector<double> noise_amplitudes() const override { return noise_; }
  std::vector<dg::GhostFace> ghost_faces() const override { return faces_; }

  void set_ghosts(const dg::TermInput<T>& input, const kernels::Ghosts<T>& ghosts) const override {
    const auto fill = [this](const kernels::StageTime& time, std::span<double> values) {
      add_drives(time, values);
    };
    const ColumnValues drives{drive_places_.empty() ? nullptr : input.varying(device_, drives_, fill),
                              std::ssize(drive_places_)};
    const std::int64_t sums = sum_count_, inputs = std::ssize(input_rows_);
    input.launch(device_, std::ssize(port_of_item_),
                 OpenVoltages<T>{places_.data(), port_of_item_.data(), nodes_.data(), tests_.data(),
                                 input.fields, sums, sums_.data()});
    input.launch(device_, inputs,
                 CircuitInputs<T>{input_rows_.data(),
                                  gains_.data(),
                                  {sums_.data(), sums},
                                  drives,
                                  input.state,
                                  inputs,
                                  inputs_.data()});
    input.launch(device_, std::ssize(nodes_) + std::ssize(pole_rows_) + std::ssize(reading_rows_),
                 CircuitOutputs<T>{places_.data(),
                                   nodes_.data(),
                                   currents_.data(),
                                   pole_rows_.data(),
                                   reading_rows_.data(),
                                   std::ssize(nodes_),
                                   std::ssize(pole_rows_),
                                   gains_.data(),
                                   {inputs_.data(), inputs},
                                   drives,
                                   input.fields,
                                   ghosts,
                                   input.state,
                                   signals_->readings.data(),
                                   signals_->counts.mode});
  }

 private:
  /// The values are [column][drive].
  void add_drives(const kernels::StageTime& time, std::span<double> values) const {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t column = i / drive_places_.size();
      for (const PortSignals::Drive& drive :
           signals_->drives[column * signals_->counts.drive + drive_places_[i % drive_places_.size()]]) {
        values[i] += drive.amplitude * time.of(drive.waveform);
      }
    }
  }

  device::Device& device_;
  std::shared_ptr<PortSignals> signals_;
  std::int64_t poles_per_port_, sum_count_;
  std::vector<int> drive_places_;
  std::vector<double> noise_;
  std::vector<mesh::LocalFace> first_faces_;  // which stand for the ports in a checkpoint
  std::vector<dg::GhostFace> faces_;

  device::Buffer<PortPlace> places_;
  device::Buffer<PortNode<T>> nodes_;
  device::Buffer<Vec3<T>> tests_, currents_;
  device::Buffer<int> port_of_item_;
  device::Buffer<double> gains_;
  device::Buffer<InputRow> input_rows_;
  device::Buffer<PoleRow> pole_rows_;
  device::Buffer<ReadingRow> reading_rows_;
  device::Buffer<double> sums_, inputs_, drives_;  // scratch space
};

}  // namespace

void add_port_terms(dg::Solver& solver, const std::vector<PortSheet>& sheets,
                    const std::shared_ptr<PortSignals>& signals) {
  const dg::Discretisation& space = solver.space();
  std::map<std::pair<int, std::size_t>, std::vector<const PortSheet*>> groups;
  for (const PortSheet& sheet : sheets) {
    groups[{space.part[sheet.faces.front().element].level, sheet.model->termination.poles.size()}].push_back(
        &sheet);
  }
  for (const auto& [kind, ports] : groups) add_term<PortTerm>(solver, kind.first, space, ports, signals);
}

std::array<std::vector<Complex>, 2> signals_in(const dg::PhasorField& field, double hertz,
                                               const PortSheet& port, const dg::Discretisation& space) {
  const SheetNodes<double> sheet = [&] {
    SheetNodes<double> nodes;
    for (const mesh::LocalFace& face : port.faces) nodes.add(face, conductance_of(port, face, space), space);
    return nodes;
  }();
  MatrixXd arriving(3 * sheet.nodes.size(), 2);
  for (Eigen::Index row = 0; const PortNode<double>& node : sheet.nodes) {
    for (const int part : {0, 1}) {
      const auto fields_on = [&](const PortNode<double>::Side& side) {
        if (side.ghost < 0) return EH<double>{};
        const auto element = space.tiling.element_in(side.element) - space.part.elements.data();
        return dg::Scales::from_si((part == 0 ? field.real : field.imaginary)[element][side.node]);
      };
      const Point own = node.arriving(fields_on(node.sides[0]), fields_on(node.sides[1]));
      arriving.col(part).segment<3>(row) << own.x, own.y, own.z;
    }
    row += 3;
  }
  const Patterns patterns(port.model->patterns, sheet.weights, space);
  const Circuit circuit(port, patterns.coupling());
  const MatrixXd open = patterns.tests.transpose() * arriving;

  // The last inputs are the poles' answer to the leaving waves.
  const Termination& termination = port.model->termination;
  const Eigen::Index signals = termination.signal_count();
  Eigen::MatrixXcd answer(signals, signals);
  for (Eigen::Index column = 0; column < signals; ++column) {
    std::vector<Complex> unit(termination.direct[0].size());
    unit[column] = 1;
    const std::vector<Complex> entering = termination.entering(hertz, unit);
    for (Eigen::Index row = 0; row < signals; ++row) {
      answer(row, column) = entering[row] - termination.direct[row][column];
    }
  }
  Eigen::VectorXcd inputs(open.rows() + signals);
  inputs.head(open.rows()) = open.col(0) + Complex(0, 1) * open.col(1);
  const Eigen::MatrixXcd loop = answer * circuit.leaving.cast<Complex>();
  inputs.tail(signals) = (Eigen::MatrixXcd::Identity(signals, signals) - loop.rightCols(signals))
                             .partialPivLu()
                             .solve(loop.leftCols(open.rows()) * inputs.head(open.rows()));
  const Eigen::VectorXcd volts = space.scales.metres() * circuit.voltages.cast<Complex>() * inputs,
                         amperes = space.scales.metres() / si::z0 * circuit.currents.cast<Complex>() * inputs;
  return {{{volts.begin(), volts.end()}, {amperes.begin(), amperes.end()}}};
}

double gap_resistance(const dg::Surface& surface, const std::vector<FaceField>& patterns,
                      const dg::Discretisation& space) {
  SheetNodes<double> sheet;
  for (const dg::SurfaceFace& own : surface.own_faces()) sheet.add(own.face, 0, space);
  const MatrixXd coupling = Patterns(patterns, sheet.weights, space).coupling();
  return si::z0 / coupling.partialPivLu().solve(Eigen::VectorXd::Ones(coupling.rows())).sum();
}

}  // namespace curlew::em
