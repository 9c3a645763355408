#include "parallel/communicator.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <numeric>
#include <utility>

#include "parallel/abandon.hpp"

namespace curlew::parallel {
namespace {

constexpr int message_tag = 1;

/// MPI counts with an int, and some reductions copy all that they get, so long messages go in pieces.
template <class Transfer>
void in_pieces(std::size_t count, const Transfer& transfer) {
  constexpr std::size_t piece = std::size_t{1} << 26;
  for (std::size_t start = 0; start < count; start += piece) {
    transfer(start, static_cast<int>(std::min(piece, count - start)));
  }
}

MPI_Datatype type_of(std::span<double> /*values*/) { return MPI_DOUBLE; }
MPI_Datatype type_of(std::span<std::int64_t> /*values*/) { return MPI_INT64_T; }

void reduce(auto values, MPI_Op operation, MPI_Comm ranks) {
  halt_if_abandoned();
  in_pieces(values.size(), [&](std::size_t start, int count) {
    MPI_Allreduce(MPI_IN_PLACE, &values[start], count, type_of(values), operation, ranks);
  });
}

auto reduced(auto value, MPI_Op operation, MPI_Comm ranks) {
  reduce(std::span(&value, 1), operation, ranks);
  return value;
}

void sum_to_first(auto values, const Communicator& ranks) {
  in_pieces(values.size(), [&](std::size_t start, int count) {
    void* const own = &values[start];
    MPI_Reduce(ranks.is_root() ? MPI_IN_PLACE : own, ranks.is_root() ? own : nullptr, count, type_of(values),
               MPI_SUM, 0, ranks.native());
  });
}

void free_communicator(MPI_Comm* handle) {
  const std::unique_ptr<MPI_Comm> owner(handle);
  // An interpreter may end MPI before it destroys its last objects.
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (has_ended == 0) MPI_Comm_free(handle);
}

}  // namespace

Communicator::Communicator(MPI_Comm handle) : handle_(new MPI_Comm(handle), free_communicator) {
  MPI_Comm_rank(handle, &rank_);
  MPI_Comm_size(handle, &size_);
}

Communicator Communicator::copy_of(MPI_Comm original) {
  MPI_Comm handle = MPI_COMM_NULL;
  MPI_Comm_dup(original, &handle);
  return Communicator(handle);
}

Communicator Communicator::split(int group, int place) const {
  MPI_Comm handle = MPI_COMM_NULL;
  MPI_Comm_split(native(), group, place, &handle);
  return Communicator(handle);
}

Communicator Communicator::on_this_node() const {
  MPI_Comm handle = MPI_COMM_NULL;
  MPI_Comm_split_type(native(), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &handle);
  return Communicator(handle);
}

std::vector<int> Communicator::nodes() const {
  return all_gather(static_cast<int>(on_this_node().min(rank_)));
}

void Communicator::together(const std::function<void()>& work) const {
  std::optional<std::string> report;  // the status as one byte, then the message
  try {
    work();
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    report = static_cast<char>(error.status()) + std::string(error.what());
  }
  if (const auto first = first_of(report)) throw SharedError(first->substr(1), ExitStatus{first->front()});
}

// Any other exception is one rank's alone. Its subset may be waiting for it, so it must not wait here.
void Communicator::in_subsets(const std::function<void()>& work) const {
  std::exception_ptr failure;
  try {
    work();
  } catch (const SharedError&) {
    failure = std::current_exception();
  }
  together([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

void Communicator::on_root(const std::function<void()>& work) const {
  together([&] {
    if (is_root()) work();
  });
}

void Communicator::barrier() const { MPI_Barrier(native()); }

double Communicator::sum(double value) const { return reduced(value, MPI_SUM, native()); }
double Communicator::max(double value) const { return reduced(value, MPI_MAX, native()); }
std::int64_t Communicator::min(std::int64_t value) const { return reduced(value, MPI_MIN, native()); }

void Communicator::sum(std::span<double> values) const { reduce(values, MPI_SUM, native()); }
void Communicator::sum(std::span<std::int64_t> values) const { reduce(values, MPI_SUM, native()); }
void Communicator::min(std::span<std::int64_t> values) const { reduce(values, MPI_MIN, native()); }

void Communicator::sum_to_root(std::span<double> values) const { sum_to_first(values, *this); }
void Communicator::sum_to_root(std::span<std::int64_t> values) const { sum_to_first(values, *this); }

std::optional<std::string> Communicator::first_of(const std::optional<std::string>& message) const {
  const auto first = static_cast<int>(min(message ? rank_ : size_));
  if (first == size_) return std::nullopt;
  std::string text = message.value_or("");
  broadcast(text, first);
  return text;
}

std::vector<std::string> Communicator::all_gather(const std::string& text) const {
  const std::vector<std::size_t> sizes = all_gather(text.size());
  if (!std::in_range<int>(std::reduce(sizes.begin(), sizes.end()))) {
    std::vector<std::string> texts(size_);
    texts[rank_] = text;
    for (int rank = 0; rank < size_; ++rank) broadcast(texts[rank], rank);
    return texts;
  }

  const std::vector<int> lengths(sizes.begin(), sizes.end());
  std::vector<int> starts{0};
  for (const int length : lengths) starts.push_back(starts.back() + length);
  std::string joined(starts.back(), '\0');
  MPI_Allgatherv(text.data(), lengths[rank_], MPI_CHAR, joined.data(), lengths.data(), starts.data(),
                 MPI_CHAR, native());
  std::vector<std::string> texts(size_);
  for (int rank = 0; rank < size_; ++rank) texts[rank] = joined.substr(starts[rank], lengths[rank]);
  return texts;
}

void Communicator::broadcast(std::string& bytes, int from) const {
  std::uint64_t length = bytes.size();
  MPI_Bcast(&length, 1, MPI_UINT64_T, from, native());
  bytes.resize(length);
  in_pieces(length,
            [&](std::size_t start, int count) { MPI_Bcast(&bytes[start], count, MPI_BYTE, from, native()); });
}

void Communicator::send(const std::string& bytes, int to) const {
  const std::uint64_t length = bytes.size();
  MPI_Send(&length, 1, MPI_UINT64_T, to, message_tag, native());
  in_pieces(length, [&](std::size_t start, int count) {
    MPI_Send(&bytes[start], count, MPI_BYTE, to, message_tag, native());
  });
}

std::string Communicator::receive(int from) const {
  std::uint64_t length = 0;
  MPI_Recv(&length, 1, MPI_UINT64_T, from, message_tag, native(), MPI_STATUS_IGNORE);
  std::string bytes(length, '\0');
  in_pieces(length, [&](std::size_t start, int count) {
    MPI_Recv(&bytes[start], count, MPI_BYTE, from, message_tag, native(), MPI_STATUS_IGNORE);
  });
  return bytes;
}

std::vector<std::string> Communicator::exchange(const std::vector<int>& peers,
                                                const std::vector<std::string>& messages) const {
  std::vector<std::uint64_t> lengths(peers.size());
  std::vector<MPI_Request> requests;
  for (std::size_t i = 0; i < peers.size(); ++i) {
    lengths[i] = messages[i].size();
    MPI_Isend(&lengths[i], 1, MPI_UINT64_T, peers[i], message_tag, native(), &requests.emplace_back());
    in_pieces(lengths[i], [&](std::size_t start, int count) {
      MPI_Isend(&messages[i][start], count, MPI_BYTE, peers[i], message_tag, native(),
                &requests.emplace_back());
    });
  }
  std::vector<std::string> answers;
  answers.reserve(peers.size());
  for (const int peer : peers) answers.push_back(receive(peer));
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  return answers;
}

std::vector<std::string> Communicator::all_to_all(std::vector<std::string> messages) const {
  std::vector<char> sends(size_), receives(size_);
  for (int rank = 0; rank < size_; ++rank) sends[rank] = messages[rank].empty() ? 0 : 1;
  MPI_Alltoall(sends.data(), 1, MPI_CHAR, receives.data(), 1, MPI_CHAR, native());

  std::vector<int> peers;
  std::vector<std::string> outgoing;
  for (int rank = 0; rank < size_; ++rank) {
    if (rank == rank_ || sends[rank] + receives[rank] == 0) continue;
    peers.push_back(rank);
    outgoing.push_back(std::move(messages[rank]));
  }
  std::vector<std::string> incoming = exchange(peers, outgoing);
  for (std::size_t i = 0; i < peers.size(); ++i) messages[peers[i]] = std::move(incoming[i]);
  return messages;
}

void Communicator::abort(ExitStatus status) const {
  MPI_Abort(native(), static_cast<int>(status));
  std::_Exit(static_cast<int>(status));
}

Error as_error(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return *error;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
    return Error("out of memory on the host. Use a node with more, or a coarser mesh.");
  }
  return Error(exception.what());
}

}  // namespace curlew::parallel
