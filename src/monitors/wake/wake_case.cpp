#include "monitors/wake/wake_case.hpp"

#include <fmt/format.h>

#include <map>

#include "core/text.hpp"
#include "io/tables/csv_file.hpp"

namespace curlew::monitors {
namespace {

Point read_offset(const config::Value& value) {
  const std::vector<config::Value> both = value.list();
  if (both.size() != 2) value.fail("expected x and y, as in [2, 0].");
  return {both[0].quantity(quantity::length), both[1].quantity(quantity::length), 0};
}

em::BunchProfile read_profile(const config::Value& value) {
  const io::CsvFile file(value.path(), value.origin(), {"s", "density"});
  const io::TableColumn place = file.require("s", quantity::length), density = file.require("density");
  constexpr std::size_t most_rows = 10'000;
  std::map<double, double> rows;
  file.for_each_row(file.begin(), file.end(), [&](const io::CsvRow& row) {
    if (row.number(density) < 0) {
      row.fail(density, "a density cannot be negative. The sign belongs to \"charge\".");
    }
    if (!rows.emplace(row.number(place), row.number(density)).second) {
      row.fail(place, "this s has an earlier row too.");
    }
    if (rows.size() > most_rows) row.fail(fmt::format("a profile may have {} rows.", most_rows));
  });
  std::vector<double> places, densities;
  for (const auto& [s, own] : rows) {
    places.push_back(s);
    densities.push_back(own);
  }
  if (rows.size() < 2 || std::ranges::max(densities) == 0) {
    value.fail("a profile needs two rows or more, and a density above 0.");
  }
  return em::BunchProfile::tabulated(std::move(places), std::move(densities));
}

double read_length(const config::Table& table, const em::BunchProfile& profile) {
  constexpr double usual = 20, most = 5e4;
  const auto given = table.find("length");
  const double length =
      given ? given->positive(quantity::length) : std::max(usual * profile.rms(), profile.tail());
  if (given && length * profile.top() > 2 * most) {
    given->fail(fmt::format("a wake may be {:g} times as long as its bunch. Check both units.", most));
  }
  // The loss factor needs the wake over the whole bunch.
  return std::max(length, profile.tail());
}

}  // namespace

std::vector<config::Key> wake_keys() {
  return {
      {"bunch_length", "length", "The root mean square length of a Gaussian bunch."},
      {"profile",
       "path",
       "A table of the line density, in place of a Gaussian. Its columns are `s_m`, which grows towards the "
       "tail, and `density`, on any scale.",
       "",
       {},
       {"bunch_length"}},
      {"length", "length",
       "How far behind the bunch's centre the wake reaches, and at least to its tail. By default, 20 times "
       "the bunch's length."},
      {"offset", "2 lengths", "The bunch's x and y.", "[0, 0]"},
      {"test_offset", "2 lengths", "The x and y at which the wake is felt. By default, the bunch's."},
      beta_key(),
      {"charge", "charge", "The bunch's charge, which scales the fields and the ports' signals.", "\"1 nC\""},
      {"frequencies", "integer", "The number of rows of the impedances.", "1000"},
      {"window", "true or false",
       "Whether only the elements in a window that moves with the bunch advance, wherever that is faster and "
       "changes no result.",
       "true"}};
}

void add_bunch(const config::Table& table, em::EmSettings& em) {
  const auto file = table.find("profile");
  const em::BunchProfile profile =
      file ? read_profile(*file)
           : em::BunchProfile::gaussian(table["bunch_length"].positive(quantity::length));
  em::BunchSettings own{profile,
                        table["charge"].quantity(quantity::charge),
                        read_beta(table),
                        read_offset(table["offset"]),
                        read_length(table, profile),
                        table["window"].flag(),
                        table.origin()};
  if (constexpr double least = 1e-21, most = 1;
      !(std::abs(own.charge) > least && std::abs(own.charge) < most)) {
    table["charge"].fail("no bunch has such a charge. A bare number is in coulombs.");
  }
  if (!em.bunch) {
    require_sole_drive(table, em, "sends a bunch through the model");
  } else if (std::tie(own.profile, own.charge, own.beta, own.offset) !=
             std::tie(em.bunch->profile, em.bunch->charge, em.bunch->beta, em.bunch->offset)) {
    table["type"].fail(
        "a case has one bunch, and an earlier monitor has another. For several bunches, use curlew sweep.");
  } else {
    own.reach = std::max(own.reach, em.bunch->reach);
    own.may_take_a_window = own.may_take_a_window && em.bunch->may_take_a_window;
  }
  em.bunch = own;
}

WakeSettings read_wake_settings(const config::Table& table, const em::BunchSettings& bunch) {
  constexpr int most_frequencies = 100'000;
  const auto offset = table.find("test_offset");
  return {offset ? read_offset(*offset) : bunch.offset, offset ? offset->origin() : table.origin(),
          read_length(table, bunch.profile),
          static_cast<int>(table["frequencies"].integer(1, most_frequencies))};
}

}  // namespace curlew::monitors
