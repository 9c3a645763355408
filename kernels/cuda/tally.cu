#include "device/launch.cuh"
#include "physics/chords.hpp"
#include "physics/grid_walk.hpp"
#include "physics/mesh_walk.hpp"
#include "physics/scoring.hpp"

namespace curlew::gpu {

// A block lasts as long as its longest segment, so blocks are small.
template <class Cells, class Target>
struct BlocksFor<ScoreSegments<Cells, Target>> : Blocks<64, 0> {};

template void for_each(Device&, std::int64_t, const Carry&);
template void for_each(Device&, std::int64_t, const CutIntoChords&);
template void for_each(Device&, std::int64_t, const FlagLayers&);
template void for_each(Device&, std::int64_t, const SquareHistories&);
template void for_each(Device&, std::int64_t, const SquareOneHistory&);
template void for_each(Device&, std::int64_t, const ScoreSegments<GridCells, ToSums>&);
template void for_each(Device&, std::int64_t, const ScoreSegments<GridCells, ToHistories>&);
template void for_each(Device&, std::int64_t, const ScoreSegments<MeshCells, ToSums>&);
template void for_each(Device&, std::int64_t, const ScoreSegments<MeshCells, ToHistories>&);

}  // namespace curlew::gpu
