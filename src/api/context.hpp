#pragma once

#include "core/log.hpp"
#include "curlew/curlew.hpp"
#include "parallel/communicator.hpp"
#include "studies/run.hpp"

namespace curlew {

/// The ranks and the log of a call of the API. The first one starts MPI.
struct Context {
  parallel::Communicator ranks;
  Log log;

  explicit Context(const Options& options);
};

struct CaseParser {
  /// `overrides` come after the case's own.
  static simulation::CaseSettings parse(const Case& setup, const parallel::Communicator& ranks,
                                        const std::vector<std::string>& overrides = {},
                                        simulation::SteppedBy stepped_by = simulation::SteppedBy::curlew);
  static studies::RunRequest request(const Case& setup, const std::filesystem::path& folder,
                                     const Options& options);
};

inline Point to_point(const Vector& v) { return {v[0], v[1], v[2]}; }
inline Vector to_vector(const Point& p) { return {p.x, p.y, p.z}; }

}  // namespace curlew
