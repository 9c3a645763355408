// The public C++ API as it is. What makes it pleasant in Python is written in Python.
#include "call.hpp"

namespace curlew::python {
namespace {

using std::filesystem::path;

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object own = nb::module_::import_("curlew.errors")
                               .attr("error_for")(static_cast<int>(error.status()), text_of(error.what()));
    PyErr_SetObject(own.type().ptr(), own.ptr());
  }
}

void add_cases(nb::module_& module) {
  nb::class_<Case>(module, "Case")
      .def_static("from_file", &Case::from_file)
      .def_static("from_text", &Case::from_text)
      .def("to_toml", &Case::to_toml);
  nb::class_<Call>(module, "Call")
      .def(nb::init<nb::callable, nb::callable, bool, std::optional<int>>(), nb::arg("log"),
           nb::arg("progress"), nb::arg("resume"), nb::arg("communicator").none());
  module.def("describe_keys", describe_keys);
  module.def("version", [] { return std::string(version()); });
  module.def("mpi_library", mpi_library);
  module.def("caught_signal", caught_signal);
}

void add_commands(nb::module_& module) {
  module.def(
      "run",
      [](const Case& setup, const Call& call, const path& folder) {
        return run(setup, folder, call.options()).folder();
      },
      Unlocked());
  module.def(
      "check",
      [](const Case& setup, const Call& call, const std::optional<path>& mesh_file) {
        return check(setup, mesh_file.value_or(path()), call.options());
      },
      nb::arg(), nb::arg(), nb::arg().none(), Unlocked());
  module.def(
      "picture", [](const Case& setup, const Call& call) { return picture(setup, call.options()); },
      Unlocked());
  module.def(
      "converge",
      [](const Case& setup, const Call& call, const path& folder, const std::vector<int>& orders) {
        const OrderStudy study = converge(setup, folder, orders, call.options());
        return std::pair(static_cast<int>(study.status), study.json);
      },
      Unlocked());
  module.def(
      "sweep",
      [](const Case& setup, const Call& call, const path& folder, const std::vector<std::string>& over) {
        return static_cast<int>(sweep(setup, folder, over, call.options()));
      },
      Unlocked());
}

}  // namespace
}  // namespace curlew::python

NB_MODULE(_native, module) {
  nanobind::set_leak_warnings(false);  // Python need not free a script's globals when it exits
  nanobind::register_exception_translator(curlew::python::translate);
  curlew::python::add_cases(module);
  curlew::python::add_commands(module);
  curlew::python::add_simulation(module);
  curlew::python::add_tracking(module);
}
