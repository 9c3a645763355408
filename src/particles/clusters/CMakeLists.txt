curlew_module(PUBLIC curlew::particles_push PRIVATE Eigen3::Eigen)
curlew_gpu_functors(cluster_motion.hpp FOR_EACH "MoveClusters<T, {false|true}>" SUM ClusterTerms)
