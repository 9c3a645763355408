// Stands between the solver and MPI, through MPI's profiling interface.
#include "support/cuda_aware_mpi.hpp"

#include <mpi.h>

#include <list>
#include <vector>

#if CURLEW_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

namespace curlew::test {
namespace {

struct Transfer {
  std::vector<char> on_host;
  void* destination;  // null for a send
};

struct Pretence {
  bool claims = false, is_on = false;
  int gpu_messages = 0;
  std::list<Transfer> transfers;
};

Pretence& pretence() {
  static Pretence state;
  return state;
}

}  // namespace

PretendCudaAwareMpi::PretendCudaAwareMpi(bool keeps_its_word) {
  pretence() = {.claims = true, .is_on = keeps_its_word};
}

PretendCudaAwareMpi::~PretendCudaAwareMpi() { pretence() = {}; }

int PretendCudaAwareMpi::gpu_messages() { return pretence().gpu_messages; }

}  // namespace curlew::test

#if CURLEW_WITH_CUDA
namespace {

using curlew::test::pretence;

/// Room on the host for a GPU buffer, or null for any other.
std::vector<char>* stand_in_for(const void* buffer, int count, MPI_Datatype type, void* destination) {
  cudaPointerAttributes attributes{};
  if (!pretence().is_on || cudaPointerGetAttributes(&attributes, buffer) != cudaSuccess ||
      attributes.type != cudaMemoryTypeDevice) {
    return nullptr;
  }
  int bytes = 0;
  PMPI_Type_size(type, &bytes);
  ++pretence().gpu_messages;
  pretence().transfers.push_back({std::vector<char>(static_cast<std::size_t>(count) * bytes), destination});
  return &pretence().transfers.back().on_host;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPIX_Query_cuda_support() { return pretence().claims ? 1 : 0; }

int MPIX_GPU_query_support(int /*kind*/, int* is_supported) {
  *is_supported = MPIX_Query_cuda_support();
  return MPI_SUCCESS;
}

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  std::vector<char>* const on_host = stand_in_for(buffer, count, type, nullptr);
  if (on_host != nullptr) cudaMemcpy(on_host->data(), buffer, on_host->size(), cudaMemcpyDeviceToHost);
  return PMPI_Isend(on_host != nullptr ? on_host->data() : buffer, count, type, peer, tag, ranks, request);
}

int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  std::vector<char>* const on_host = stand_in_for(buffer, count, type, buffer);
  return PMPI_Irecv(on_host != nullptr ? on_host->data() : buffer, count, type, peer, tag, ranks, request);
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  const int result = PMPI_Waitall(count, requests, statuses);
  for (const auto& transfer : pretence().transfers) {
    if (transfer.destination == nullptr) continue;
    cudaMemcpy(transfer.destination, transfer.on_host.data(), transfer.on_host.size(),
               cudaMemcpyHostToDevice);
    cudaStreamSynchronize(nullptr);
  }
  pretence().transfers.clear();
  return result;
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
#endif
