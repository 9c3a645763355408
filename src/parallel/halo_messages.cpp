#include "parallel/halo_messages.hpp"

namespace curlew::parallel {

constexpr int halo_tag = 2;

HaloMessages::HaloMessages(Communicator ranks, std::vector<HaloPeer> peers, std::size_t bytes_per_face)
    : ranks_(std::move(ranks)),
      peers_(std::move(peers)),
      bytes_per_face_(bytes_per_face),
      requests_(2 * peers_.size(), MPI_REQUEST_NULL) {
  MPI_Type_contiguous(static_cast<int>(bytes_per_face), MPI_BYTE, &face_type_);
  MPI_Type_commit(&face_type_);
}

HaloMessages::~HaloMessages() { MPI_Type_free(&face_type_); }

void HaloMessages::start(const void* outgoing, void* incoming, const std::vector<HaloShare>& shares) {
  std::size_t offset = 0;
  for (std::size_t i = 0; i < peers_.size(); ++i) {
    if (shares[i].incoming > 0) {
      MPI_Irecv(static_cast<char*>(incoming) + offset, shares[i].incoming, face_type_, peers_[i].rank,
                halo_tag, ranks_.native(), &requests_[2 * i]);
    }
    if (shares[i].outgoing > 0) {
      MPI_Isend(static_cast<const char*>(outgoing) + offset, shares[i].outgoing, face_type_, peers_[i].rank,
                halo_tag, ranks_.native(), &requests_[2 * i + 1]);
    }
    offset += peers_[i].faces * bytes_per_face_;
  }
}

bool HaloMessages::have_arrived() {
  int are_complete = 0;
  MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &are_complete, MPI_STATUSES_IGNORE);
  return are_complete != 0;
}

void HaloMessages::wait() {
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
}

}  // namespace curlew::parallel
