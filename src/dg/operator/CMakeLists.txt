curlew_module(PUBLIC curlew::checkpoint curlew::dg_halo PRIVATE curlew::cpu curlew::cuda)
curlew_gpu_functors(physics/field_operations.hpp FOR_EACH LinkGhosts<T> SUM EnergyTerms<T> ListedTerms)
curlew_gpu_functors(physics/low_storage_update.hpp FOR_EACH UpdateRuns<T>)
curlew_gpu_functors(physics/lts_interface.hpp FOR_EACH BlendTraces<T>)
