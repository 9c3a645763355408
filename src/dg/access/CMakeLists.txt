curlew_module(PUBLIC curlew::config curlew::mesh_read curlew::mesh_search curlew::dg_time)
curlew_gpu_functors(physics/field_operations.hpp FOR_EACH FillWithNoise<T> SamplePoints<T>)
curlew_gpu_functors(physics/driven_current.hpp FOR_EACH DrivenCurrent<T>)
curlew_gpu_functors(field_exchange.hpp FOR_EACH FieldsToSeries<T> MomentsToKicks<T> WeighKicks<T> CorrectKicks<T>)
