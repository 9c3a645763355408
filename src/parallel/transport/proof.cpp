#include "parallel/transport/proof.hpp"

#include <algorithm>
#include <thread>

#include "core/hash.hpp"
#include "core/stopwatch.hpp"
#include "device/buffer.hpp"
#include "device/gpu_sharing.hpp"

namespace curlew::parallel {
namespace {

using Word = std::uint64_t;

Word test_word(int from, int to, int pattern, std::size_t index) {
  return hashed(hashed(hashed(hashed(from) + to) + pattern) + index);
}

/// One pair of buffers for the test messages.
class Trial {
 public:
  Trial(Transport& transport, device::Device& device, int rank)
      : transport_(transport), stream_(device.stream()), rank_(rank), faults_(links().size()) {
    for (const Link& link : links()) {
      words_ = std::max(words_, (link.offset + link.capacity()) / sizeof(Word));
    }
    buffers_ = device::Buffer<Word>::zeros(device, 2 * words_);
  }

  /// Returns false if the host cannot be kept from crashing on the buffers.
  bool lay_decoy() {
    if constexpr (device::built_with_cuda) {
      decoy_ = device::gpu::host_decoy(buffers_.data(), buffers_.bytes());
    }
    return words_ == 0 || decoy_;
  }

  /// Throws an Error if the transport fails as a whole.
  void run(int pattern) {
    std::vector<Word> words(2 * words_);
    for (const Link& link : links()) {
      for (std::size_t i = 0; i < link.shares[pattern].outgoing / sizeof(Word); ++i) {
        words[link.offset / sizeof(Word) + i] = test_word(rank_, link.rank, pattern, i);
      }
    }
    stream_.copy(buffers_.data(), words.data(), buffers_.bytes());
    char* const outgoing = reinterpret_cast<char*>(buffers_.data());
    transport_.exchange({pattern, outgoing, outgoing + words_ * sizeof(Word)}, stream_);
    wait();
    words = buffers_.to_host();
    for (std::size_t number = 0; const Link& link : links()) {
      for (std::size_t i = 0; i < link.shares[pattern].incoming / sizeof(Word); ++i) {
        if (words[words_ + link.offset / sizeof(Word) + i] == test_word(link.rank, rank_, pattern, i)) {
          continue;
        }
        faults_[number] = "a test message arrived wrong";
        break;
      }
      ++number;
    }
  }

  const std::vector<std::string>& faults() const { return faults_; }

 private:
  const std::vector<Link>& links() const { return transport_.links(); }

  void wait() const {
    constexpr double patience = 30;
    for (const Stopwatch clock; !stream_.is_idle(); std::this_thread::yield()) {
      if (clock.seconds() > patience) throw Error("a test message never arrived");
    }
  }

  Transport& transport_;
  device::Stream& stream_;
  int rank_;
  std::vector<std::string> faults_;
  std::size_t words_ = 0;
  device::Buffer<Word> buffers_;  // outgoing, then incoming
  std::shared_ptr<void> decoy_;
};

}  // namespace

void prove(Transport& transport, device::Device& device, const Communicator& ranks, bool distrusts_pointers) {
  const std::vector<Link>& links = transport.links();
  const auto patterns =
      static_cast<int>(ranks.max(links.empty() ? 0 : static_cast<double>(links[0].shares.size())));
  std::optional<Trial> trial;
  ranks.together([&] { trial.emplace(transport, device, ranks.rank()); });

  std::optional<std::string> failure;
  if (distrusts_pointers && !trial->lay_decoy()) failure = "it cannot be tested safely";
  failure = ranks.first_of(failure);
  for (int pattern = 0; pattern < patterns && !failure; ++pattern) {
    try {
      trial->run(pattern);
    } catch (const Error& error) {
      failure = error.what();
    }
    failure = ranks.first_of(failure);
  }
  if (failure) transport.give_up();

  std::vector<int> peers(links.size());
  std::ranges::transform(links, peers.begin(), &Link::rank);
  const std::vector<std::string> theirs = ranks.exchange(peers, trial->faults());
  for (std::size_t link = 0; link < links.size(); ++link) {
    const std::string fault = failure.value_or(std::max(trial->faults()[link], theirs[link]));
    if (!fault.empty() && transport.obstacle(link).empty()) transport.drop(link, fault);
  }
}

}  // namespace curlew::parallel
