#include "maxwell/pipeline.hpp"

#include "cpu/stage_kernels.hpp"
#include "cuda/fused_kernel.hpp"
#include "cuda/split_kernels.hpp"
#include "device/launch.hpp"
#include "maxwell/halo_exchange.hpp"
#include "maxwell/operator_data.hpp"

namespace curlew {
namespace {

template <class T>
struct Arrays {
  OperatorData<T> op;
  Buffer<T> fields;
  Buffer<T> residual;
  Buffer<T> spare;  // the next fields when fused, and the rates when split
};

/// A whole stage in one kernel: the interior during the exchange, and the rim after it.
struct Fused {
  static TileRange overlapped_tiles(const auto& op) { return op.interior_tiles(); }

  template <class T>
  static void during_exchange(TileRange tiles, const auto& kernels, Arrays<T>& arrays,
                              const OperatorInput<T>& input, LowStorageUpdate<T> update) {
    update.next_fields = arrays.spare.data();
    kernels.whole_stage(tiles, input, update);
  }

  template <class T>
  static void after_exchange(Device& /*device*/, const auto& kernels, Arrays<T>& arrays,
                             const OperatorInput<T>& input, LowStorageUpdate<T> update) {
    update.next_fields = arrays.spare.data();
    kernels.whole_stage(arrays.op.rim_tiles(), input, update);
    std::swap(arrays.fields, arrays.spare);
  }
};

/// The volume kernel during the exchange, then the surface kernel and the Runge-Kutta kernel.
struct Split {
  static TileRange overlapped_tiles(const auto& op) { return op.all_tiles(); }

  template <class T>
  static void during_exchange(TileRange tiles, const auto& kernels, Arrays<T>& arrays,
                              const OperatorInput<T>& input, const LowStorageUpdate<T>& /*update*/) {
    kernels.set_volume_rates(tiles, input, arrays.spare.data());
  }

  template <class T>
  static void after_exchange(Device& device, const auto& kernels, Arrays<T>& arrays,
                             const OperatorInput<T>& input, LowStorageUpdate<T> update) {
    kernels.add_surface_rates(arrays.op.all_tiles(), input, arrays.spare.data());
    update.next_fields = arrays.fields.data();
    for_each(device, arrays.fields.size() / UpdateInPlace<T>::run_length,
             UpdateInPlace<T>{update, arrays.spare.data(), kernels.field_layout()});
  }
};

template <class T, class Schedule, class Kernels>
class TypedPipeline final : public Pipeline {
 public:
  explicit TypedPipeline(const Discretisation& space)
      : device_(space.device),
        arrays_{.op = OperatorData<T>(space)},
        kernels_(device_, space.element, arrays_.op.view()),
        exchange_(space, arrays_.op.view()) {
    const std::size_t values = kernels_.field_layout().tile_start(arrays_.op.all_tiles().end);
    for (Buffer<T>* array : {&arrays_.fields, &arrays_.residual, &arrays_.spare}) {
      *array = Buffer<T>::zeros(device_, values);
    }
  }

  void advance(const Stage& stage, StageRecorder* recorder) override {
    const OperatorInput<T> input{arrays_.fields.data(), exchange_.halo()};
    const LowStorageUpdate<T> update{.residual = arrays_.residual.data(),
                                     .dt = static_cast<T>(stage.dt),
                                     .b = static_cast<T>(stage.b),
                                     .next_a = static_cast<T>(stage.next_a),
                                     .reads_residual = stage.reads_residual,
                                     .writes_residual = stage.writes_residual,
                                     .fault = stage.fault};
    StageRecorder::mark(recorder, Moment::start, device_.stream());
    exchange_.begin({input.fields, kernels_.field_layout()}, recorder);

    const TileRange overlapped = Schedule::overlapped_tiles(arrays_.op);
    const int pieces = exchange_.needs_progress() ? 4 : 1;
    for (int piece = 0; piece < pieces; ++piece) {
      if (piece > 0) exchange_.make_progress(recorder);
      Schedule::during_exchange(overlapped.piece(piece, pieces), kernels_, arrays_, input, update);
    }
    StageRecorder::mark(recorder, Moment::overlap_done, device_.stream());

    exchange_.end(recorder);
    Schedule::after_exchange(device_, kernels_, arrays_, input, update);
    StageRecorder::mark(recorder, Moment::done, device_.stream());
  }

  AnyStorage storage() override {
    return Storage<T>{arrays_.op.view(),
                      {arrays_.fields.data(), kernels_.field_layout()},
                      {arrays_.residual.data(), kernels_.residual_layout()},
                      arrays_.op.all_tiles().end};
  }

 private:
  Device& device_;
  Arrays<T> arrays_;
  Kernels kernels_;
  HaloExchange<T> exchange_;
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
