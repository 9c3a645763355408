curlew_module(PUBLIC curlew::particles_tracking)
curlew_gpu_functors(track_fit.hpp FOR_EACH "FitTracks<particles::{Uniform|Solenoid|General}Field<T>>")
