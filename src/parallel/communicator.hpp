#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/error.hpp"

namespace curlew::parallel {

/// An error that every rank throws, so that all can shut down cleanly.
class SharedError : public Error {
 public:
  using Error::Error;
};

/// An MPI communicator. All calls are collective unless noted.
class Communicator {
 public:
  static Communicator world() { return copy_of(MPI_COMM_WORLD); }
  /// Its messages do not mix with those of the original.
  static Communicator copy_of(MPI_Comm original);
  /// This rank alone. Making it involves no other.
  static Communicator self() { return copy_of(MPI_COMM_SELF); }

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  MPI_Comm native() const { return *handle_; }

  /// The ranks that pass the same `group`, in the order of their `place` and then of their rank.
  Communicator split(int group, int place = 0) const;
  /// The ranks that share this rank's node.
  Communicator on_this_node() const;
  /// Each rank's node, which is named by the first rank on it.
  std::vector<int> nodes() const;

  /// Does local `work`, which must not communicate. If it throws on any rank, every rank throws the
  /// first one's error as a SharedError, and none is left waiting in the next collective call.
  void together(const std::function<void()>& work) const;

  /// As `together`, and returns what `make` returns.
  template <class Make>
  auto make_together(const Make& make) const {
    std::optional<std::invoke_result_t<Make>> result;
    together([&] { result.emplace(make()); });
    return std::move(*result);
  }

  /// As `together`, for work that communicates within subsets of the ranks, and fails only by a SharedError
  /// of one.
  void in_subsets(const std::function<void()>& work) const;

  /// As `together`, but only the root does the work.
  void on_root(const std::function<void()>& work) const;

  void barrier() const;
  double sum(double value) const;
  double max(double value) const;
  std::int64_t min(std::int64_t value) const;
  /// Element-wise all-reduce, in place.
  void sum(std::span<double> values) const;
  void sum(std::span<std::int64_t> values) const;
  void min(std::span<std::int64_t> values) const;
  /// Element-wise reduction: only the root's values change.
  void sum_to_root(std::span<double> values) const;
  void sum_to_root(std::span<std::int64_t> values) const;

  /// The message of the first rank that has one.
  std::optional<std::string> first_of(const std::optional<std::string>& message) const;
  std::vector<std::string> all_gather(const std::string& text) const;

  template <class T>
  std::vector<T> all_gather(const T& value) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> values(size_);
    MPI_Allgather(&value, sizeof(T), MPI_BYTE, values.data(), sizeof(T), MPI_BYTE, native());
    return values;
  }

  void broadcast(std::string& bytes, int from = 0) const;

  /// A message of any size between two ranks.
  void send(const std::string& bytes, int to) const;
  std::string receive(int from) const;
  /// Sends a message to each peer, and receives one from each. Only this rank and its peers take part.
  std::vector<std::string> exchange(const std::vector<int>& peers,
                                    const std::vector<std::string>& messages) const;

  /// Sends a message to each rank, and receives one from each. Empty ones cost almost nothing.
  std::vector<std::string> all_to_all(std::vector<std::string> messages) const;

  /// Ends every rank at once. It is not collective, and is the last resort when the others cannot be told.
  [[noreturn]] void abort(ExitStatus status) const;

 private:
  /// Takes over `handle`, and frees it with the last copy.
  explicit Communicator(MPI_Comm handle);

  std::shared_ptr<MPI_Comm> handle_;
  int rank_ = 0;
  int size_ = 1;
};

/// What to tell the user about an exception of any kind.
Error as_error(const std::exception& exception);

}  // namespace curlew::parallel
