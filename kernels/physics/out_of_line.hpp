#pragma once

/// Prevents the inlining of a long function that an unrolled loop calls many times.
#ifdef __CUDACC__
#define CURLEW_OUT_OF_LINE __host__ __device__ __noinline__
#else
#define CURLEW_OUT_OF_LINE
#endif

/// Unrolls only in device code, for loops that a host compiler would take minutes to unroll for little gain.
#ifdef __CUDA_ARCH__
#define CURLEW_UNROLL_ON_GPU _Pragma("unroll")
#else
#define CURLEW_UNROLL_ON_GPU
#endif

#ifdef __CUDA_ARCH__
#define CURLEW_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define CURLEW_UNROLL
#else
#define CURLEW_UNROLL _Pragma("GCC unroll 8")
#endif
