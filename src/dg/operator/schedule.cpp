#include "dg/operator/schedule.hpp"

#include "cpu/stage_kernels.hpp"
#include "cuda/fused_kernel.hpp"
#include "cuda/split_kernels.hpp"
#include "dg/operator/tilted_time.hpp"

namespace curlew::dg {
namespace {

/// A whole stage in one kernel: the interior during the exchange, and the partition boundary after it.
///
/// A GPU's kernel applies the bulk terms itself. Other terms add to the residual before the kernel reads it.
/// In a stage that reads no residual they amend the kernel's output instead, so that elements without a term
/// never pay for them.
template <class T, class Kernels>
class Fused final : public Schedule<T> {
 public:
  Fused(const Discretisation& space, const kernels::OperatorView<T>& op, LevelTiles tiles)
      : device_(space.device),
        kernels_(space.device, space.element, op),
        tiles_(tiles),
        columns_(space.scheme.columns) {}

  kernels::FieldLayout field_layout() const override {
    return kernels_.field_layout().with_tile_stride(columns_);
  }

  void prepare(const StageWork<T>& work) const override {
    const kernels::LowStorageUpdate<T>& update = work.stage.update;
    if (!update.reads_residual) return;
    add_rates(work, {{{update.residual, residual_layout()}, update.dt}, {}});
  }

  void during_exchange(const StageWork<T>& work, int piece, int pieces) const override {
    if (!is_tiny(work.gpu)) {
      launch(tiles_.interior.piece(piece, pieces), work, {work.gpu.own - work.gpu.spared});
    }
  }

  /// The boundary starts on the spared multiprocessors, so its blocks should be few and full.
  void on_arrival(const StageWork<T>& work) const override {
    constexpr int least_teams = 8;
    is_tiny(work.gpu) ? launch(tiles_.all(), work, {work.gpu.own})
                      : launch(tiles_.partition_boundary, work, {work.gpu.own, least_teams});
  }

  void finish(const StageWork<T>& work) const override {
    const kernels::LowStorageUpdate<T>& update = work.stage.update;
    if (update.reads_residual) return;
    const kernels::FieldView<T> next{update.next_fields, field_layout()};
    const kernels::FieldView<T> residual{update.writes_residual ? update.residual : nullptr,
                                         residual_layout()};
    add_rates(work, {{next, update.b * update.dt}, {residual, update.next_a * update.dt}});
  }

  bool would_join([[maybe_unused]] int levels, [[maybe_unused]] int tiles,
                  [[maybe_unused]] const GpuShare& gpu) const override {
    if constexpr (is_on_gpu) return kernels_.would_join(levels, tiles, {gpu.own});
    return false;
  }

  void advance_jointly([[maybe_unused]] std::span<const kernels::LevelWork<T>> levels,
                       [[maybe_unused]] const GpuShare& gpu) const override {
    if constexpr (is_on_gpu) kernels_.joint_stage(levels, {gpu.own});
  }

 private:
  static constexpr bool is_on_gpu = !std::is_same_v<Kernels, kernels::cpu::StageKernels<T>>;

  void add_rates(const StageWork<T>& work, const kernels::RateSink<T>& rates) const {
    if (!is_on_gpu) work.terms.add_bulk_rates(work.stage, rates);
    work.terms.add_other_rates(work.stage, rates);
  }

  kernels::FieldLayout residual_layout() const {
    return kernels_.residual_layout().with_tile_stride(columns_);
  }

  /// With so few tiles, a kernel takes hardly more than its latency, and one launch is faster than two.
  bool is_tiny(const GpuShare& gpu) const {
    constexpr int tiles_per_multiprocessor = 4;
    return gpu.spared > 0 && tiles_.partition_boundary.size() > 0 &&
           tiles_.all().size() <= tiles_per_multiprocessor * gpu.own;
  }

  void launch(kernels::TileRange tiles, const StageWork<T>& work, kernels::gpu::LaunchRoom room) const {
    const std::vector<kernels::TileRange>* const window = work.stage.window;
    if (window == nullptr) return launch_all(tiles, work, room);
    side_by_side(device_, static_cast<int>(window->size()),
                 [&](int i) { launch_all(tiles.cut_at((*window)[i])[1], work, room); });
  }

  void launch_all(kernels::TileRange tiles, const StageWork<T>& work,
                  [[maybe_unused]] kernels::gpu::LaunchRoom room) const {
    if (tiles.size() == 0) return;
    if constexpr (is_on_gpu) {
      kernels_.whole_stage(tiles, work.fused, room);
    } else {
      kernels_.whole_stage(tiles, work.fused.input, work.stage.update);
    }
  }

  device::Device& device_;
  Kernels kernels_;
  LevelTiles tiles_;
  int columns_;
};

/// The volume kernel during the exchange; then the surface kernel, the weights, the terms, any tilt and the
/// update.
template <class T, class Kernels>
class Split final : public Schedule<T> {
 public:
  Split(const Discretisation& space, const kernels::OperatorView<T>& op, LevelTiles tiles)
      : device_(space.device),
        kernels_(space.device, space.element, op),
        tiles_(tiles.all()),
        columns_(space.scheme.columns) {
    if (space.scheme.tilt != Point{}) tilted_time_.emplace(space, tiles_);
  }

  kernels::FieldLayout field_layout() const override {
    return kernels_.field_layout().with_tile_stride(columns_);
  }

  void during_exchange(const StageWork<T>& work, int piece, int pieces) const override {
    kernels_.set_volume_rates(tiles_.piece(piece, pieces), work.fused.input, rates_of(work.stage));
  }

  void finish(const StageWork<T>& work) const override {
    const kernels::FieldView<T> rates{rates_of(work.stage), field_layout()};
    kernels_.add_surface_rates(tiles_, work.fused.input, rates.values);
    kernels_.weigh_rates(rates.values);
    work.terms.add_bulk_rates(work.stage, {{rates, 1}, {}});
    work.terms.add_other_rates(work.stage, {{rates, 1}, {}});
    if (tilted_time_) tilted_time_->apply(rates.whole_batch());
    if (work.stage.writes_plain_rates) return;
    const kernels::FieldLayout layout = kernels_.field_layout();
    const auto runs_in = [&](int tiles) {
      return layout.tile_start(tiles) / kernels::UpdateRuns<T>::run_length;
    };
    for_each(device_, runs_in(tiles_.size()),
             kernels::UpdateRuns<T>{work.stage.update, work.fused.input.fields, rates.values, layout,
                                    runs_in(tiles_.begin)});
  }

 private:
  /// The rates go in whichever array the update does not read.
  static T* rates_of(const LevelStage<T>& stage) {
    const kernels::LowStorageUpdate<T>& update = stage.update;
    return update.adds_to_next && !stage.writes_plain_rates ? update.residual : update.next_fields;
  }

  device::Device& device_;
  Kernels kernels_;
  kernels::TileRange tiles_;
  int columns_;
  std::optional<TiltedTime<T>> tilted_time_;
};

}  // namespace

template <class T>
std::unique_ptr<Schedule<T>> Schedule<T>::make(const Discretisation& space,
                                               const kernels::OperatorView<T>& op, LevelTiles tiles) {
  const bool is_fused = space.scheme.pipeline == PipelineKind::fused;
  if constexpr (device::built_with_cuda) {
    if (space.device.backend() == device::Backend::cuda) {
      if (is_fused) return std::make_unique<Fused<T, kernels::gpu::FusedKernel<T>>>(space, op, tiles);
      return std::make_unique<Split<T, kernels::gpu::SplitKernels<T>>>(space, op, tiles);
    }
  }
  if (is_fused) return std::make_unique<Fused<T, kernels::cpu::StageKernels<T>>>(space, op, tiles);
  return std::make_unique<Split<T, kernels::cpu::StageKernels<T>>>(space, op, tiles);
}

template class Schedule<float>;
template class Schedule<double>;

}  // namespace curlew::dg
