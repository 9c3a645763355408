curlew_module(PUBLIC curlew::monitors curlew::tally_scoring curlew::particles_beams)
curlew_gpu_functors(push.hpp FOR_EACH "Push<T, {false|true}>")
curlew_gpu_functors(peer_migration.hpp FOR_EACH Migrate<T>)
curlew_gpu_functors(particle_operations.hpp SUM ParticleTerms
                    FOR_EACH CountByElement MoveToBins PickParticles AppendParticles SumCharges DepositVelocities<T> SampleParticles<T> ProbeWalls<T> SumWeights)
