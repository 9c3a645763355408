#include "dg/access/noise.hpp"

#include "device/launch.hpp"
#include "dg/time/system.hpp"
#include "physics/field_operations.hpp"

namespace curlew::dg {
namespace {

void fill(Solver& solver, const NoiseAmplitude& amplitude, std::uint64_t seed, bool adds) {
  const Discretisation& space = solver.space();
  solver.visit([&]<class T>(const System<T>& system) {
    system.op.invalidate_ghosts();
    using Element = typename kernels::FillWithNoise<T>::Element;
    std::vector<Element> elements(space.tiling.slot_count());
    for (int index = 0; index < space.part.size(); ++index) {
      const mesh::PartElement& element = space.part.elements[index];
      const double e = amplitude(element);
      const double h = e / space.media.impedance(element);
      elements[space.tiling.slot(index)] = {(seed << 32U) + element.number.value(), static_cast<T>(e),
                                            static_cast<T>(h)};
    }
    // In pieces, so that the table adds little to the device's peak memory.
    const int count = space.tiling.slot_count();
    const int piece = padded_to(kernels::tile_size, std::max(1024, count / 64));
    for (int first = 0; first < count; first += piece) {
      const device::Buffer<Element> table(
          space.device,
          std::vector(elements.begin() + first, elements.begin() + std::min(first + piece, count)));
      kernels::FieldView<T> fields = system.fields();
      fields.values += fields.layout.offset(first, 0);
      for_each(space.device, std::ssize(table) * space.element.node_count(),
               kernels::FillWithNoise<T>{fields, table.data(), adds});
      space.device.stream().synchronize();
    }
  });
}

}  // namespace

void set_noise(Solver& solver, const NoiseAmplitude& amplitude) { fill(solver, amplitude, 0, false); }

void add_noise(Solver& solver, const NoiseAmplitude& amplitude, int seed) {
  fill(solver, amplitude, seed, true);
}

void add_noise_to_terms(Solver& solver, double factor, int seed) {
  const Discretisation& space = solver.space();
  solver.visit([&]<class T>(const System<T>& system) {
    for (int level = 0; level < system.op.level_count(); ++level) {
      for (int number = 0; number < system.op.terms(level).size(); ++number) {
        const Term<T>& term = system.op.terms(level)[number];
        const std::vector<double> amplitudes = term.noise_amplitudes();
        if (amplitudes.empty()) continue;
        const std::span<T> state = system.auxiliary(level, number);
        std::vector<T> values(state.size());
        space.device.stream().copy(values.data(), state.data(), state.size_bytes());
        space.device.stream().synchronize();
        const checkpoint::RowLayout layout = term.state_table().layout;
        for (const auto& [owner, start] : layout.rows) {
          const std::uint64_t key =
              hashed((std::uint64_t{1} << 32U) * seed + space.part[owner.element].number.value()) +
              owner.face;
          for (std::int64_t i = 0; i < layout.axes.back().count; ++i) {
            const std::int64_t index = start + i * layout.axes.back().stride;
            values[index] +=
                static_cast<T>(factor * amplitudes[index] *
                               (static_cast<double>(hashed(hashed(key) + i) >> 11U) / 0x1p52 - 1));
          }
        }
        space.device.stream().copy(state.data(), values.data(), state.size_bytes());
        space.device.stream().synchronize();
      }
    }
    system.op.invalidate_ghosts();
  });
}

}  // namespace curlew::dg
