#include "parallel/ordered_file.hpp"

#include <fcntl.h>

#include <cerrno>

#include "core/descriptor.hpp"
#include "core/files.hpp"

namespace curlew {

OrderedFile::OrderedFile(std::filesystem::path path, const std::string& heading, Communicator ranks)
    : path_(std::move(path)),
      draft_(path_.string() + ".draft"),
      ranks_(std::move(ranks)),
      size_(heading.size()) {
  ranks_.on_root([&] { write_file(draft_, heading); });
}

OrderedFile::~OrderedFile() {
  std::error_code ignored;
  if (ranks_.is_root()) std::filesystem::remove(draft_, ignored);
}

void OrderedFile::append(const std::string& text) {
  const std::vector<std::size_t> sizes = ranks_.all_gather(text.size());
  std::size_t own_start = 0;
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    if (rank == ranks_.rank()) own_start = size_;
    size_ += sizes[rank];
  }
  ranks_.together([&] {
    if (text.empty()) return;
    Descriptor file(draft_, O_WRONLY);
    if (!file.is_open()) throw_write_error(path_, errno);
    file.write(static_cast<std::int64_t>(own_start), text);
    file.close();
  });
}

void OrderedFile::lend(const std::function<void(const std::filesystem::path&)>& use) {
  use(draft_);
  size_ = ranks_.make_together([&] { return Descriptor(draft_, O_RDONLY).size(); });
}

void OrderedFile::commit() {
  ranks_.on_root([&] { std::filesystem::rename(draft_, path_); });
}

}  // namespace curlew
