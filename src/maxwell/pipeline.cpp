#include "maxwell/pipeline.hpp"

#include "cpu/stage_kernels.hpp"
#include "cuda/fused_kernel.hpp"
#include "cuda/split_kernels.hpp"
#include "device/launch.hpp"
#include "maxwell/halo_exchange.hpp"
#include "maxwell/operator_data.hpp"
#include "maxwell/term_list.hpp"

namespace curlew {
namespace {

template <class T>
struct Arrays {
  OperatorData<T> op;
  Buffer<T> fields;
  Buffer<T> residual;
  Buffer<T> spare;  // the next fields when fused, and the rates when split
};

/// What the parts of one stage share.
template <class T, class Kernels>
struct StageWork {
  Device& device;
  const Kernels& kernels;
  Arrays<T>& arrays;
  typename TermList<T>::InStage terms;
  OperatorInput<T> input;
  LowStorageUpdate<T> update;

  FieldView<T> residual() const { return {arrays.residual.data(), kernels.residual_layout()}; }
  FieldView<T> spare() const { return {arrays.spare.data(), kernels.field_layout()}; }
  LowStorageUpdate<T> update_into(const Buffer<T>& next_fields) const {
    LowStorageUpdate<T> aimed = update;
    aimed.next_fields = next_fields.data();
    return aimed;
  }
};

/// A whole stage in one kernel: the interior during the exchange, and the rim after it.
///
/// Terms add to the residual before the kernel reads it. In a stage where it does not, they amend what it
/// wrote instead, so that the elements without a term never pay for them.
struct Fused {
  static TileRange overlapped_tiles(const auto& op) { return op.interior_tiles(); }

  static void prepare(const auto& work) {
    if (work.update.reads_residual) work.terms.add_rates({{work.residual(), work.update.dt}, {}});
  }

  static void during_exchange(TileRange tiles, const auto& work) {
    work.kernels.whole_stage(tiles, work.input, work.update_into(work.arrays.spare));
  }

  static void after_exchange(const auto& work) {
    const auto& update = work.update;
    during_exchange(work.arrays.op.rim_tiles(), work);
    if (!update.reads_residual) {
      work.terms.add_rates(
          {{work.spare(), update.b * update.dt}, {work.residual(), update.next_a * update.dt}});
    }
    std::swap(work.arrays.fields, work.arrays.spare);
  }
};

/// The volume kernel during the exchange; then the surface kernel, the weights, the terms and the
/// Runge-Kutta kernel.
struct Split {
  static TileRange overlapped_tiles(const auto& op) { return op.all_tiles(); }

  static void prepare(const auto& /*work*/) {}

  static void during_exchange(TileRange tiles, const auto& work) {
    work.kernels.set_volume_rates(tiles, work.input, work.spare().values);
  }

  template <class T, class Kernels>
  static void after_exchange(const StageWork<T, Kernels>& work) {
    const FieldView<T> rates = work.spare();
    work.kernels.add_surface_rates(work.arrays.op.all_tiles(), work.input, rates.values);
    work.kernels.weigh_rates(rates.values);
    work.terms.add_rates({{rates, 1}, {}});
    for_each(work.device, work.arrays.fields.size() / UpdateInPlace<T>::run_length,
             UpdateInPlace<T>{work.update_into(work.arrays.fields), rates.values, rates.layout});
  }
};

template <class T, class Schedule, class Kernels>
class TypedPipeline final : public Pipeline {
 public:
  explicit TypedPipeline(const Discretisation& space)
      : device_(space.device),
        arrays_{.op = OperatorData<T>(space)},
        kernels_(device_, space.element, arrays_.op.view()),
        exchange_(space, arrays_.op.slots()) {
    const std::size_t values = kernels_.field_layout().tile_start(arrays_.op.all_tiles().end);
    for (Buffer<T>* array : {&arrays_.fields, &arrays_.residual, &arrays_.spare}) {
      *array = Buffer<T>::zeros(device_, values);
    }
  }

  void advance(const Stage& stage, StageRecorder* recorder) override {
    const FieldView<const T> fields{arrays_.fields.data(), kernels_.field_layout()};
    const LowStorageUpdate<T> update{.residual = arrays_.residual.data(),
                                     .dt = static_cast<T>(stage.dt),
                                     .b = static_cast<T>(stage.b),
                                     .next_a = static_cast<T>(stage.next_a),
                                     .reads_residual = stage.reads_residual,
                                     .writes_residual = stage.writes_residual,
                                     .fault = stage.fault};
    const StageWork<T, Kernels> work{
        device_, kernels_, arrays_, {terms_, stage.time, fields, update}, {fields.values, exchange_.halo()},
        update};
    StageRecorder::mark(recorder, Moment::start, device_.stream());
    exchange_.begin(fields, recorder);
    work.terms.set_ghosts(exchange_.slot(0));
    ghosts_are_fresh_ = false;
    Schedule::prepare(work);

    const TileRange overlapped = Schedule::overlapped_tiles(arrays_.op);
    const int pieces = exchange_.needs_progress() ? 4 : 1;
    for (int piece = 0; piece < pieces; ++piece) {
      if (piece > 0) exchange_.make_progress(recorder);
      Schedule::during_exchange(overlapped.piece(piece, pieces), work);
    }
    StageRecorder::mark(recorder, Moment::overlap_done, device_.stream());

    exchange_.end(recorder);
    Schedule::after_exchange(work);
    StageRecorder::mark(recorder, Moment::done, device_.stream());
  }

  void add(AnyTerm any) override {
    auto term = std::get<std::unique_ptr<Term<T>>>(std::move(any));
    const std::vector<GhostFace> faces = term->ghost_faces();
    const int first_slot = exchange_.add_slots(static_cast<int>(faces.size()));
    arrays_.op.link_ghosts(device_, faces, first_slot);
    terms_.add(device_, std::move(term), exchange_.slot(first_slot) - exchange_.slot(0));
  }

  double radius_with_terms(double bare_radius) const override { return terms_.radius_with(bare_radius); }

  void refresh_ghosts(double time) override {
    if (std::exchange(ghosts_are_fresh_, true)) return;
    const LowStorageUpdate<T> standstill{};
    typename TermList<T>::InStage(terms_, time, {arrays_.fields.data(), kernels_.field_layout()}, standstill)
        .set_ghosts(exchange_.slot(0));
  }

  void clear() override {
    device_.stream().fill(arrays_.fields.data(), 0, arrays_.fields.bytes());
    terms_.clear_state(device_);
    ghosts_are_fresh_ = false;
  }

  AnyStorage storage() override {
    return Storage<T>{arrays_.op.view(),
                      {arrays_.fields.data(), kernels_.field_layout()},
                      {arrays_.residual.data(), kernels_.residual_layout()},
                      arrays_.op.all_tiles().end,
                      exchange_.slot(0)};
  }

 private:
  Device& device_;
  Arrays<T> arrays_;
  Kernels kernels_;
  HaloExchange<T> exchange_;
  TermList<T> terms_;
  bool ghosts_are_fresh_ = false;
};

template <class T, class Schedule, class GpuKernels>
std::unique_ptr<Pipeline> for_backend(const Discretisation& space) {
  if constexpr (built_with_cuda) {
    if (space.device.backend() == Backend::cuda) {
      return std::make_unique<TypedPipeline<T, Schedule, GpuKernels>>(space);
    }
  }
  return std::make_unique<TypedPipeline<T, Schedule, cpu::StageKernels<T>>>(space);
}

template <class T>
std::unique_ptr<Pipeline> for_schedule(const Discretisation& space) {
  return space.scheme.pipeline == PipelineKind::fused ? for_backend<T, Fused, gpu::FusedKernel<T>>(space)
                                                      : for_backend<T, Split, gpu::SplitKernels<T>>(space);
}

}  // namespace

std::unique_ptr<Pipeline> make_pipeline(const Discretisation& space) {
  return space.scheme.precision == Precision::float32 ? for_schedule<float>(space)
                                                      : for_schedule<double>(space);
}

}  // namespace curlew
