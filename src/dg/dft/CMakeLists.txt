curlew_module(PUBLIC curlew::dg_access)
curlew_gpu_functors(dft.hpp FOR_EACH SetPhasors AddToDft<BufferedSampler> AddToDft<FieldSampler<T>>)
curlew_gpu_functors(surface_fields.hpp FOR_EACH TraceFaces<T> AddRows FindCurrents RadiateSlices SUM FluxTerms)
curlew_gpu_functors(volume_loss.hpp FOR_EACH SampleElements<T> SUM SquareTerms)
