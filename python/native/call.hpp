#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <sstream>

#include "curlew/curlew.hpp"

namespace curlew::python {

namespace nb = nanobind;

/// Lets other Python threads run while the solver works.
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

/// Options whose log and progress go to Python functions.
class Call : std::stringbuf {
 public:
  Call(nb::callable log, nb::callable progress, bool resume, std::optional<int> communicator);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() override = default;

  const Options& options() const { return options_; }

 private:
  int sync() override;

  nb::callable log_, progress_;
  std::ostream stream_{this};
  Options options_;
};

/// Names from a user's files need not be UTF-8.
nb::str text_of(std::string_view bytes);

template <int width>
using Rows = nb::ndarray<const double, nb::shape<-1, width>, nb::c_contig, nb::device::cpu>;
using Table = nb::ndarray<nb::numpy, double, nb::ndim<2>>;

/// Hands the values to NumPy without a copy. It needs the interpreter's lock.
Table table_of(std::vector<double> values, std::size_t width);

void add_simulation(nb::module_& module);
void add_tracking(nb::module_& module);

}  // namespace curlew::python
