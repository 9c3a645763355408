curlew_module(PUBLIC curlew::particles_matter)
curlew_gpu_functors(swim.hpp FOR_EACH
                    "Swim<{Uniform|Solenoid|CubicSolenoid|General}Field<T>, Regime::{coasting|forced|in_matter}>")
