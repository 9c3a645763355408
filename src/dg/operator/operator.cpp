#include "dg/operator/operator.hpp"

#include "physics/field_operations.hpp"

namespace curlew::dg {
namespace {

template <class T>
std::vector<T> in_columns(const Matrix& matrix) {
  return interleaved<T>({&matrix}, padded_to(kernels::EnergyTerms<T>::rows, matrix.rows()));
}

}  // namespace

Matrix weighted_to_quadrature(const element::ReferenceElement& element) {
  Matrix matrix = element.to_quadrature();
  for (int point = 0; point < matrix.rows(); ++point) {
    for (int node = 0; node < matrix.columns(); ++node) {
      matrix(point, node) *= std::sqrt(element.quadrature().weights[point]);
    }
  }
  return matrix;
}

template <class T>
Operator<T>::Operator(const Discretisation& space)
    : space_(space),
      data_(space),
      exchange_(space, data_.slots()),
      unread_fault_(space.device, std::vector{kernels::FaultRecord::none}),
      mass_factor_(space.device, in_columns<T>(space.element.mass_factor())),
      to_quadrature_(space.device, in_columns<T>(weighted_to_quadrature(space.element))),
      summation_(space.device),
      energies_(space.device, space.scheme.parts()) {
  const auto count = static_cast<int>(space.part.levels.size());
  levels_.reserve(count);
  for (int number = 0; number < count; ++number) {
    const LevelTiles own = data_.tiles(number);
    const LevelTiles all{space.batch().tiles(own.interior), space.batch().tiles(own.partition_boundary)};
    Level& level = levels_.emplace_back(Level{Schedule<T>::make(space, data_.view(number), all),
                                              TermList<T>(space.device, space.scheme.columns)});
    if (number > 0) level.to_finer.emplace(space, number, number - 1, data_, exchange_);
    if (number + 1 < count) level.to_coarser.emplace(space, number, number + 1, data_, exchange_);
  }
}

template <class T>
void Operator<T>::add(int level, std::unique_ptr<Term<T>> term) {
  const std::vector<GhostFace> faces = term->ghost_faces();
  const int first_slot = exchange_.add_slots(static_cast<int>(faces.size()) * space_.scheme.columns);
  data_.link_ghosts(faces, first_slot);
  if (term->stores_energy()) {
    energies_ = device::Buffer<double>(space_.device, energies_.size() + space_.scheme.parts());
  }
  levels_[level].terms.add(std::move(term), exchange_.slot(first_slot) - exchange_.slot(0),
                           std::ssize(faces) * space_.element.face_node_count());
  ++term_count_;
}

template <class T>
void Operator<T>::apply(const FieldState<T>& q, FieldState<T>& rates, Terms terms, double time) {
  rates.clear();
  const kernels::LowStorageUpdate<T> add_to_rates{.next_fields = rates.fields(0).values,
                                                  .dt = 1,
                                                  .b = 1,
                                                  .adds_to_next = true,
                                                  .fault = {unread_fault_.data(), 0}};
  std::vector<LevelStage<T>> stages;
  stages.reserve(levels_.size());
  for (int level = 0; level < level_count(); ++level) {
    stages.push_back({.fields = q.fields(0).read_only(),
                      .auxiliary = &q.auxiliary(level),
                      .update = add_to_rates,
                      .next_auxiliary = &rates.auxiliary(level),
                      .writes_plain_rates = true,
                      .terms = terms,
                      .time = kernels::StageTime::at(time)});
  }
  apply(stages, nullptr, nullptr);
}

template <class T>
void Operator<T>::apply(std::span<const LevelStage<T>> stages, const T* waiting, StageRecorder* recorder) {
  device::Device& device = space_.device;
  const auto count = static_cast<int>(stages.size());
  const int senders = count + (waiting != nullptr ? 1 : 0);
  const auto send = [&] {
    side_by_side(device, senders,
                 [&](int level) { exchange_.pack(level, fields_of(level, stages, waiting)); });
    exchange_.begin(senders - 1, recorder);
  };
  const auto finish = [&](int level) { levels_[level].schedule->finish(work_of(level, stages[level])); };
  invalidate_ghosts();
  StageRecorder::mark(recorder, Moment::start, device.stream());
  side_by_side(device, senders, [&](int level) { exchange_.wrap(level, fields_of(level, stages, waiting)); });

  if (space_.part.peers.empty()) {
    send();
    apply_alone(stages, waiting);
    StageRecorder::mark(recorder, Moment::overlap_done, device.stream());
  } else if (is_in_a_graph(device)) {
    // No level waits for another, and only its partition boundary waits for the halo.
    side_by_side(device, 1 + count, [&](int branch) {
      if (branch == 0) return send();
      const int level = branch - 1;
      prepare(level, stages, waiting);
      side_by_side(device, 2, [&](int part) {
        if (part == 0) return during_exchange(level, stages[level]);
        exchange_.end(recorder);
        on_arrival(level, stages[level]);
      });
      finish(level);
    });
    StageRecorder::mark(recorder, Moment::overlap_done, device.stream());
  } else {
    send();
    for (int level = 0; level < count; ++level) {
      prepare(level, stages, waiting);
      during_exchange(level, stages[level]);
    }
    StageRecorder::mark(recorder, Moment::overlap_done, device.stream());
    exchange_.end(recorder);
    for (int level = 0; level < count; ++level) {
      on_arrival(level, stages[level]);
      finish(level);
    }
  }
  StageRecorder::mark(recorder, Moment::done, device.stream());
}

template <class T>
StageWork<T> Operator<T>::work_of(int level, const LevelStage<T>& stage) const {
  return {stage,
          terms(level),
          {.tiles = space_.batch().tiles(tiles(level)),
           .input = {stage.fields.values, exchange_.halo()},
           .update = stage.update,
           .weights = view(level).weights,
           .bulk = terms(level).bulk(stage)},
          exchange_.gpu_share()};
}

template <class T>
void Operator<T>::apply_alone(std::span<const LevelStage<T>> stages, const T* waiting) const {
  device::Device& device = space_.device;
  const auto count = static_cast<int>(stages.size());
  int joined = 0;
  while (level_count() > 1 && joined < count &&
         levels_[0].schedule->would_join(joined + 1, space_.batch().tiles(tiles(joined)).end,
                                         exchange_.gpu_share())) {
    ++joined;
  }
  side_by_side(device, count, [&](int level) { prepare(level, stages, waiting, level >= joined); });
  side_by_side(device, count, [&](int level) {
    if (level == 0 && joined > 0) advance_jointly(joined, stages, waiting);
    if (level < joined) return;
    during_exchange(level, stages[level]);
    on_arrival(level, stages[level]);
  });
  side_by_side(device, count,
               [&](int level) { levels_[level].schedule->finish(work_of(level, stages[level])); });
}

template <class T>
void Operator<T>::advance_jointly(int count, std::span<const LevelStage<T>> stages, const T* waiting) const {
  std::vector<kernels::LevelWork<T>> all;
  for (int number = 0; number < count; ++number) {
    const Level& level = levels_[number];
    const LevelStage<T>& stage = stages[number];
    kernels::LevelWork<T>& own = all.emplace_back(work_of(number, stage).fused);
    if (level.to_finer) own.blends[0] = level.to_finer->by_tile(stage.from_finer, stages[number - 1].fields);
    if (level.to_coarser) {
      own.blends[1] = level.to_coarser->by_tile(stage.from_coarser, fields_of(number + 1, stages, waiting));
    }
  }
  levels_[0].schedule->advance_jointly(all, exchange_.gpu_share());
}

template <class T>
void Operator<T>::prepare(int number, std::span<const LevelStage<T>> stages, const T* waiting,
                          bool blends) const {
  const Level& level = levels_[number];
  const LevelStage<T>& stage = stages[number];
  const kernels::FieldView<const T> coarser = fields_of(number + 1, stages, waiting);
  side_by_side(space_.device, blends ? 3 : 1, [&](int part) {
    if (part == 0) level.terms.set_ghosts(stage, exchange_.slot(0));
    if (part == 1 && level.to_finer) level.to_finer->blend_own(stage.from_finer, stages[number - 1].fields);
    if (part == 2 && level.to_coarser) level.to_coarser->blend_own(stage.from_coarser, coarser);
  });
  level.schedule->prepare(work_of(number, stage));
}

template <class T>
void Operator<T>::during_exchange(int number, const LevelStage<T>& stage) const {
  const int pieces = exchange_.needs_progress() ? 4 : 1;
  for (int piece = 0; piece < pieces; ++piece) {
    if (piece > 0) exchange_.make_progress();
    levels_[number].schedule->during_exchange(work_of(number, stage), piece, pieces);
  }
}

template <class T>
void Operator<T>::on_arrival(int number, const LevelStage<T>& stage) const {
  const Level& level = levels_[number];
  side_by_side(space_.device, 2, [&](int part) {
    if (part == 0 && level.to_finer) level.to_finer->blend_arrived(stage.from_finer);
    if (part == 1 && level.to_coarser) level.to_coarser->blend_arrived(stage.from_coarser);
  });
  level.schedule->on_arrival(work_of(number, stage));
}

template <class T>
void Operator<T>::product_of_fields(const FieldState<T>& a, const FieldState<T>& b, int column,
                                    double* joules) const {
  const kernels::EnergyTerms<T> terms{data_.view(0),
                                      data_.weight_views().data(),
                                      static_cast<int>(data_.weight_views().size()),
                                      a.fields(0).whole_batch().read_only(),
                                      b.fields(0).whole_batch().read_only(),
                                      mass_factor_.data(),
                                      to_quadrature_.data(),
                                      space_.scales.joules(),
                                      space_.batch(),
                                      column};
  summation_(std::int64_t{space_.tiling.slot_count()} * terms.items_per_element(), terms, joules);
}

template <class T>
void Operator<T>::product(const FieldState<T>& a, const FieldState<T>& b, int column, bool with_terms,
                          double* joules) const {
  const int parts = space_.scheme.parts();
  if (parts == 1 && (!with_terms || energies_.size() == 1)) return product_of_fields(a, b, column, joules);
  double* next = energies_.data();
  for (int own = column; own < column + parts; ++own) {
    product_of_fields(a, b, own, next++);
    for (int level = 0; with_terms && level < level_count(); ++level) {
      for (int i = 0; i < terms(level).size(); ++i) {
        const Term<T>& term = terms(level)[i];
        if (!term.stores_energy()) continue;
        term.energy_product(a.auxiliary(level, i, own).data(), b.auxiliary(level, i, own).data(), summation_,
                            next++);
      }
    }
  }
  summation_(next - energies_.data(), kernels::ListedTerms{energies_.data()}, joules);
}

template <class T>
void Operator<T>::refresh_ghosts(const FieldState<T>& q, double time) {
  if (std::exchange(ghosts_of_, {&q, time}) == std::pair(&q, time)) return;
  // A term advances its variables as it sets its ghosts, so it gets an update in place with a step of zero.
  for (int level = 0; level < level_count(); ++level) {
    terms(level).set_ghosts({.fields = q.fields(0).read_only(),
                             .auxiliary = &q.auxiliary(level),
                             .next_auxiliary = &q.auxiliary(level),
                             .time = kernels::StageTime::at(time)},
                            exchange_.slot(0));
  }
}

template <class T>
double Operator<T>::radius_with_terms(double bare_radius) const {
  double radius = bare_radius;
  for (int level = 0; level < level_count(); ++level) {
    for (int i = 0; i < terms(level).size(); ++i) {
      radius =
          std::max(radius, std::ldexp(terms(level)[i].radius_with(std::ldexp(bare_radius, -level)), level));
    }
  }
  return radius;
}

template class Operator<float>;
template class Operator<double>;

}  // namespace curlew::dg
