// PTRAC files of made-up histories, in each of MCNP's encodings.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <random>

#include "support/namespaces.hpp"
#include "tally/segment.hpp"

namespace curlew::test {

struct PtracSample {
  enum Keyword { cell = 1, event = 2, filter = 4, meph = 6, surface = 8, tally = 9, type = 10 };

  int word = 0;  ///< of a binary file; 0 for ASCII
  bool is_big_endian = false;
  int counts_bytes = 124;
  std::map<int, std::vector<double>> keywords;
  std::vector<double> second_line{20, 21, 22, 23, 24, 25, 26, 27, 28};

  std::string content;
  std::vector<std::size_t> ends;  ///< of the header, and of each history
  std::vector<Segment> segments;

  /// Histories are numbered from 8990, so that one starts as an event's last line does. All values are exact
  /// in each encoding.
  PtracSample& write(int histories) {
    write_header();
    std::mt19937 random(1);
    const auto any = [&] { return (static_cast<double>(random() % 65) - 32) / 8; };
    for (int history = 0; history < histories; ++history) {
      std::vector<double> types{1000};
      for (auto i = random() % 6; i > 0; --i) {
        types.push_back(std::array{3000, 4000, 4000, -2007}[random() % 4]);
      }
      types.push_back(5000);
      if (history % 3 == 0) types.insert(types.end(), {2011, 4000, 5000});
      types.push_back(9000);
      word == 0 ? line({8990.0 + history, 1000}, false) : record(integers({8990.0 + history, 1000}, word));
      Segment flight{};
      for (std::size_t i = 0; i + 1 < types.size(); ++i) {
        const Point at{any(), any(), any()};
        const double weight = (5 + any()) / 2, energy = 5 + any(), particle = 1 + history % 2;
        const std::vector<double> first{types[i + 1], 1, 40, particle, 10, 1};
        std::vector<double> second{at.x, at.y, at.z, 1, 0, 0, energy, weight, 0};
        second.resize(second_line.size());
        write_event(first, second);
        if (types[i] < 0) continue;
        flight.end = 0.01 * at;
        if (types[i] >= 3000) segments.push_back(flight);
        flight = {0.01 * at, {}, weight, 1e6 * energy, history, static_cast<int>(particle)};
      }
      ends.push_back(content.size());
    }
    return *this;
  }

 private:
  void write_header() {
    std::vector<double> values{14};
    for (int keyword = 0; keyword < 14; ++keyword) {
      values.push_back(static_cast<double>(keywords[keyword].size()));
      values.insert(values.end(), keywords[keyword].begin(), keywords[keyword].end());
    }
    values.resize(20);
    std::vector<double> counts{2};
    std::vector<double> ids{1, 2};
    for (int kind = 0; kind < 5; ++kind) {
      counts.insert(counts.end(), {6, static_cast<double>(second_line.size())});
      ids.insert(ids.end(), {7, 8, 9, 16, 17, 18});
      ids.insert(ids.end(), second_line.begin(), second_line.end());
    }
    counts.insert(counts.end(), {0, 4, 0, 0, 0, 0, 0, 0, 0});
    if (word == 0) {
      content = "   -1\nmcnp 6\n\n";
      for (int i = 0; i < 20; i += 10) line({&values[i], &values[i] + 10}, true);
      line(counts, false);
      for (std::size_t i = 0; i < ids.size(); i += 30) {
        line({&ids[i], ids.data() + std::min(ids.size(), i + 30)}, false);
      }
    } else {
      for (const std::string& own : {integers({-1}, 4), std::string(40, ' '), std::string(128, ' ')}) {
        record(own);
      }
      for (int i = 0; i < 20; i += 10) record(reals({&values[i], &values[i] + 10}));
      record(integers({counts[0]}, counts_bytes == 124 ? 8 : 4) +
             integers({&counts[1], &counts[11]}, counts_bytes == 80 ? 4 : 8) +
             integers({counts.begin() + 11, counts.end()}, 4));
      record(integers({1, 2}, word) + integers({ids.begin() + 2, ids.end()}, 4));
    }
    ends.push_back(content.size());
  }

  void write_event(const std::vector<double>& first, const std::vector<double>& second) {
    if (word != 0) return record(reals(first) + reals(second));
    line(first, false);
    line(second, true);
  }

  void line(const std::vector<double>& values, bool are_real) {
    for (const double value : values) {
      content += are_real ? fmt::format("{:13.5E}", value) : fmt::format("{:10.0f}", value);
    }
    content += '\n';
  }

  template <class T>
  std::string bytes(T value) const {
    auto own = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (is_big_endian == (std::endian::native == std::endian::little)) std::reverse(own.begin(), own.end());
    return {own.begin(), own.end()};
  }
  std::string integers(const std::vector<double>& values, int width) const {
    std::string all;
    for (const double value : values) {
      all += width == 4 ? bytes(static_cast<std::int32_t>(value)) : bytes(static_cast<std::int64_t>(value));
    }
    return all;
  }
  std::string reals(const std::vector<double>& values) const {
    std::string all;
    for (const double value : values) all += word == 4 ? bytes(static_cast<float>(value)) : bytes(value);
    return all;
  }
  void record(const std::string& own) {
    const std::string marker = bytes(static_cast<std::int32_t>(own.size()));
    content += marker + own + marker;
  }
};

/// The same segments as a CSV file.
inline std::string as_csv(const std::vector<Segment>& segments) {
  std::string text = "history,species,x0_m,y0_m,z0_m,x1_m,y1_m,z1_m,energy_eV,weight\n";
  for (const Segment& s : segments) {
    text += fmt::format("{},{},{},{},{},{},{},{},{},{}\n", s.history, s.type == 1 ? "n" : "photon", s.start.x,
                        s.start.y, s.start.z, s.end.x, s.end.y, s.end.z, s.energy, s.weight);
  }
  return text;
}

}  // namespace curlew::test
