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

/// A small port is one piece, which saves a launch. Any other has many, for many multiprocessors.
int piece_size(int nodes, int inputs) {
  constexpr int most_products = 12000, usual = 128;
  return nodes <= PortCircuits<float>::most_nodes && nodes * inputs <= most_products ? nodes : usual;
}

Eigen::RowVectorXd row_of(std::span<const double> values) {
  return Eigen::RowVectorXd::Map(values.data(), std::ssize(values));
}

/// The constants of some ports, on the host, one port after another.
template <class T>
struct PortTables {
  std::vector<PortPiece> pieces;
  SheetNodes<T> sheet;
  std::vector<Vec3<T>> tests, currents;
  int share_count = 0;
  std::vector<double> gains;
  std::vector<SignalRow> signals;
  std::vector<PoleRow> poles;
  std::vector<ReadingRow> readings;
  std::vector<int> drives;  ///< their places in the PortSignals

  void add(const PortSheet& port, const dg::Discretisation& space) {
    const int first_node = size_of(sheet.nodes);
    for (const mesh::LocalFace& face : port.faces) {
      sheet.add(face, conductance_of(port, face, space), space);
    }
    const Patterns patterns(port.model->patterns, std::span(sheet.weights).subspan(first_node), space);
    const Circuit circuit(port, patterns.coupling());

    const int nodes = size_of(sheet.nodes) - first_node, inputs = static_cast<int>(circuit.injected.cols());
    const int size = piece_size(nodes, inputs), count = groups_of(size, nodes);
    for (int index = 0, start = 0; index < count; ++index, start += size) {
      pieces.push_back({.nodes = {first_node + start, std::min(size, nodes - start)},
                        .port_nodes = nodes,
                        .pattern_count = size_of(port.model->patterns),
                        .first_test = size_of(tests) + start,
                        .input_count = inputs,
                        .first_current = size_of(currents) + start,
                        .first_signal = size_of(signals),
                        .index = index,
                        .count = count,
                        .first_share = share_count});
    }
    share_count += count * inputs;
    append(patterns.tests, tests);
    append(patterns.currents * circuit.injected, currents);

    const int first_pole = size_of(poles), first_reading = size_of(readings);
    add_termination(port.model->termination, circuit, space.scales.seconds());
    for (int mode = 0; mode < port.model->listed; ++mode) drives.push_back(port.place.drive + mode);
    add_readings(port, circuit);
    pieces.back().poles = {first_pole, size_of(poles) - first_pole};
    pieces.back().readings = {first_reading, size_of(readings) - first_reading};
  }

 private:
  static void append(const MatrixXd& fields, std::vector<Vec3<T>>& all) {
    for (const auto& vector : MatrixXd::Map(fields.data(), 3, fields.size() / 3).colwise()) {
      all.push_back(convert<T>(Vec3<double>{vector[0], vector[1], vector[2]}));
    }
  }

  /// Without the zeros at its ends.
  GainRun run_of(const Eigen::RowVectorXd& own, int first = 0) {
    int begin = 0, end = size_of(own);
    while (begin < end && own[begin] == 0) ++begin;
    while (begin < end && own[end - 1] == 0) --end;
    gains.insert(gains.end(), own.begin() + begin, own.begin() + end);
    return {size_of(gains) - (end - begin), first + begin, end - begin};
  }

  void add_termination(const Termination& termination, const Circuit& circuit, double seconds) {
    const int count = termination.signal_count(), first_drive = size_of(drives);
    for (int signal = 0; signal < count; ++signal) {
      std::vector<double> of_state;
      for (const Termination::Pole& pole : termination.poles) {
        of_state.insert(of_state.end(), {pole.residues[signal].real(), -pole.residues[signal].imag()});
      }
      signals.push_back({run_of(row_of(of_state), 2 * size_of(poles)),
                         run_of(row_of(std::span(termination.direct[signal]).subspan(count)), first_drive)});
    }
    for (const Termination::Pole& pole : termination.poles) {
      poles.push_back({pole.decay * seconds, pole.frequency * seconds,
                       run_of(row_of(std::span(pole.gains).first(count)) * circuit.leaving),
                       run_of(row_of(std::span(pole.gains).subspan(count)), first_drive)});
    }
  }

  void add_readings(const PortSheet& port, const Circuit& circuit) {
    for (int signal = 0; signal < circuit.voltages.rows(); ++signal) {
      readings.push_back({port.place.signal + 2 * signal, run_of(circuit.voltages.row(signal))});
      readings.push_back({port.place.signal + 2 * signal + 1, run_of(circuit.currents.row(signal))});
    }
    for (int mode = 0; mode < port.model->listed; ++mode) {
      const ModeSample shape = port.model->modes[mode].at(port.centre_hertz);
      const auto real_row = [](const std::vector<Complex>& values) -> Eigen::RowVectorXd {
        return Eigen::RowVectorXcd::Map(values.data(), std::ssize(values)).real();
      };
      readings.push_back({port.place.mode + 2 * mode, run_of(real_row(shape.h) * circuit.voltages)});
      readings.push_back({port.place.mode + 2 * mode + 1, run_of(real_row(shape.e) * circuit.currents)});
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
    has_one_piece_each_ = tables.pieces.size() == ports.size();
    pieces_ = {device_, tables.pieces};
    nodes_ = {device_, tables.sheet.nodes};
    tests_ = {device_, tables.tests};
    currents_ = {device_, tables.currents};
    gains_ = {device_, tables.gains};
    signal_rows_ = {device_, tables.signals};
    pole_rows_ = {device_, tables.poles};
    reading_rows_ = {device_, tables.readings};

    const auto in_each_column = [&](std::size_t count) {
      return device::Buffer<double>(device_, count * space.scheme.columns);
    };
    shares_ = in_each_column(tables.share_count);
    totals_ = in_each_column(tables.share_count);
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
    PortCircuits<T> circuits{
        .finds_shares = true,
        .uses_shares = has_one_piece_each_,
        .pieces = pieces_.data(),
        .piece_count = size_of(pieces_),
        .nodes = nodes_.data(),
        .tests = tests_.data(),
        .currents = currents_.data(),
        .signals = signal_rows_.data(),
        .poles = pole_rows_.data(),
        .reading_rows = reading_rows_.data(),
        .gains = gains_.data(),
        .drives = drive_places_.empty() ? nullptr : input.varying(device_, drives_, fill),
        .shares = shares_.data(),
        .totals = totals_.data(),
        .readings = signals_->readings.data(),
        .drives_per_column = std::ssize(drive_places_),
        .shares_per_column = std::ssize(shares_) / input.columns,
        .readings_per_column = signals_->counts.mode,
        .fields = input.fields,
        .ghosts = ghosts,
        .state = input.state};
    for_each_team(device_, std::ssize(pieces_) * input.columns, circuits);
    if (has_one_piece_each_) return;
    circuits.finds_shares = false;
    circuits.uses_shares = true;
    for_each_team(device_, std::ssize(pieces_) * input.columns, circuits);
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
  std::int64_t poles_per_port_;
  bool has_one_piece_each_;
  std::vector<int> drive_places_;
  std::vector<double> noise_;
  std::vector<mesh::LocalFace> first_faces_;  // which stand for the ports in a checkpoint
  std::vector<dg::GhostFace> faces_;

  device::Buffer<PortPiece> pieces_;
  device::Buffer<PortNode<T>> nodes_;
  device::Buffer<Vec3<T>> tests_, currents_;
  device::Buffer<double> gains_;
  device::Buffer<SignalRow> signal_rows_;
  device::Buffer<PoleRow> pole_rows_;
  device::Buffer<ReadingRow> reading_rows_;
  device::Buffer<double> shares_, totals_, drives_;  // scratch space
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
