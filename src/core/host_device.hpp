#pragma once

// Marks a function that both backends call from their hot loops. It is always inlined, so that it takes
// on the instruction set of its caller.
#ifdef __CUDACC__
#define CURLEW_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define CURLEW_HOST_DEVICE [[gnu::always_inline]] inline
#endif
