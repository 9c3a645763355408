curlew_module(PUBLIC curlew::particles_tracking)
curlew_gpu_functors(linearise_hits.hpp FOR_EACH
                    "LineariseHits<particles::{Uniform|Solenoid|CubicSolenoid|General}Field<T>>")
curlew_gpu_functors(fit_queue.hpp FOR_EACH ListMarked)
curlew_gpu_functors(advance_fits.hpp FOR_EACH "StartFits<T>" "AdvanceFits<T, Method::{plain|kalman|thorough}>")
