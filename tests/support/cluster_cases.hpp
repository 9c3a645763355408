#pragma once

#include "support/coupled_cases.hpp"

namespace curlew::test {

/// Rigid four-site water in a field and a bath.
inline const std::string water_case = R"(length_unit = "nm"
    seed = 1
    applied_field = [{ E = [0, 0, "1 V/nm"] }]
    swim = { time_step = "2 fs", end_time = "3 ps" }
    [[clusters]]
    name = "water"
    count = 2000
    sites = [{ name = "O", mass = "15.999 u", position = [0, 0, 0] },
             { name = "H1", mass = "1.008 u", charge = 0.52, position = [0.075695, 0.058588, 0] },
             { name = "H2", mass = "1.008 u", charge = 0.52, position = [-0.075695, 0.058588, 0] },
             { name = "M", charge = -1.04, average = { of = ["O", "H1", "H2"], weights = [0.74398, 0.12801, 0.12801] } }]
    constraints = [["O", "H1"], ["O", "H2"], ["H1", "H2"]]
    bath = { temperature = "300 K", damping_time = "0.1 ps" })";

}  // namespace curlew::test
