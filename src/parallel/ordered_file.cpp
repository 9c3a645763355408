#include "parallel/ordered_file.hpp"

#include <fcntl.h>

#include <cerrno>

#include "io/files/descriptor.hpp"
#include "io/files/files.hpp"

namespace curlew::parallel {

OrderedFile::OrderedFile(std::filesystem::path path, const std::string& heading, Communicator ranks)
    : path_(std::move(path)), draft_(io::draft_of(path_)), ranks_(std::move(ranks)) {
  ranks_.on_root([&] { write(heading, O_CREAT | O_TRUNC); });
}

OrderedFile::~OrderedFile() {
  std::error_code ignored;
  if (ranks_.is_root()) std::filesystem::remove(draft_, ignored);
}

void OrderedFile::write(std::string_view text, int flags) const {
  io::Descriptor file(draft_, O_WRONLY | flags);
  if (!file.is_open()) io::throw_write_error(path_, errno);
  file.write(file.size(), text);
  file.close();
}

void OrderedFile::append(const std::string& text) {
  if (!ranks_.is_root()) ranks_.send(text, 0);
  std::exception_ptr fault;
  for (int rank = 0; ranks_.is_root() && rank < ranks_.size(); ++rank) {
    const std::string received = rank == 0 ? "" : ranks_.receive(rank);
    const std::string& piece = rank == 0 ? text : received;
    try {
      if (!fault && !piece.empty()) write(piece, 0);
    } catch (const Error&) {
      fault = std::current_exception();  // the others are still sending
    }
  }
  ranks_.together([&] {
    if (fault) std::rethrow_exception(fault);
  });
}

void OrderedFile::lend(const std::function<void(const std::filesystem::path&)>& use) const { use(draft_); }

void OrderedFile::commit() {
  ranks_.on_root([&] { std::filesystem::rename(draft_, path_); });
}

}  // namespace curlew::parallel
