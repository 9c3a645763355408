#include "call.hpp"

namespace curlew::python {
namespace {

/// An exception on the first rank alone would leave the others waiting. Ctrl-C is put off until the call
/// returns.
void tell(const nb::callable& listener, std::string_view message, const auto&... more) {
  const nb::gil_scoped_acquire lock;
  try {
    listener(text_of(message), more...);
  } catch (nb::python_error& error) {
    error.matches(PyExc_KeyboardInterrupt) ? PyErr_SetInterrupt() : error.discard_as_unraisable(listener);
  }
}

}  // namespace

Call::Call(nb::callable log, nb::callable progress, bool resume, std::optional<int> communicator)
    : log_(std::move(log)),
      progress_(std::move(progress)),
      options_{&stream_, resume, [this](const Progress& now) { tell(progress_, now.message, now.share); },
               communicator, true} {}

int Call::sync() {
  tell(log_, view());
  str("");
  return 0;
}

nb::str text_of(std::string_view bytes) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
}

Table table_of(std::vector<double> values, std::size_t width) {
  auto* const kept = new std::vector<double>(std::move(values));
  const nb::capsule owner(kept, [](void* own) noexcept { delete static_cast<std::vector<double>*>(own); });
  return {kept->data(), {kept->size() / width, width}, owner};
}

}  // namespace curlew::python
