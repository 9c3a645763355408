#include "simulation/stop_signals.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <ctime>

namespace curlew::simulation {
namespace {

constexpr std::array numbers{SIGTERM, SIGUSR1, SIGHUP, SIGXCPU, SIGINT};
constexpr std::array names{"SIGTERM", "SIGUSR1", "SIGHUP", "SIGXCPU", "Ctrl-C"};

int listeners = 0;
bool is_under_nohup = false;
std::atomic<bool> may_exit;
std::atomic<int> last_signal;
std::atomic<std::int64_t> first_interrupt;  // in milliseconds

void note(int number) {
  if (number == SIGINT && may_exit) {
    timespec clock{};
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const std::int64_t now = 1000 * clock.tv_sec + clock.tv_nsec / 1'000'000;
    if (std::int64_t first = 0; !first_interrupt.compare_exchange_strong(first, now) && now - first > 1000) {
      _exit(128 + SIGINT);
    }
  }
  last_signal = number;
}

}  // namespace

StopSignals::StopSignals() {
  if (listeners++ == 0) {
    last_signal = 0;
    first_interrupt = 0;
    may_exit = isatty(STDIN_FILENO) == 1;
    sigaction(SIGHUP, nullptr, earlier_.data());
    is_under_nohup = earlier_.front().sa_handler == SIG_IGN;
  }
  struct sigaction action {};
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    action.sa_handler = numbers[i] == SIGHUP && is_under_nohup ? SIG_IGN : note;
    sigaction(numbers[i], &action, &earlier_[i]);
  }
}

StopSignals::~StopSignals() {
  --listeners;
  for (std::size_t i = 0; i < numbers.size(); ++i) sigaction(numbers[i], &earlier_[i], nullptr);
}

void StopSignals::listen_until_exit() {
  [[maybe_unused]] static const auto* const never_destroyed = new StopSignals;
  may_exit = true;
}

int StopSignals::received() { return listeners > 0 ? last_signal.load() : 0; }

int StopSignals::take() { return last_signal.exchange(0); }

std::string StopSignals::name(int number) {
  return names.at(std::find(numbers.begin(), numbers.end(), number) - numbers.begin());
}

}  // namespace curlew::simulation
