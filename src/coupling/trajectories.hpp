#pragma once

#include <filesystem>

#include "checkpoint/state.hpp"
#include "core/log.hpp"
#include "parallel/communicator.hpp"
#include "physics/particle_operations.hpp"

namespace curlew {

/// The points of one set of particles: where each starts, where it is after each step, and where it ends.
class Trajectories {
 public:
  explicit Trajectories(Communicator ranks) : ranks_(std::move(ranks)) {}

  bool is_full() const;
  void add(std::int64_t id, const TrackPoint& point) { points_.push_back({id, point, true}); }
  /// It takes the fields of the point beside it.
  void add_an_end(std::int64_t id, const Kinematics<double>& state);

  void keep(const State& state);

  /// All ranks must call it.
  void write(const std::filesystem::path& path, Log& log);

 private:
  struct Entry {
    std::int64_t id;
    TrackPoint point;
    bool has_fields;

    friend void serialize(auto& archive, Entry& own) { archive(own.id, own.has_fields, own.point); }
  };

  Communicator ranks_;
  std::vector<Entry> points_;
};

}  // namespace curlew
