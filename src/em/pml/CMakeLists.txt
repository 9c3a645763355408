curlew_module(PUBLIC curlew::em_materials PRIVATE curlew::cpu curlew::cuda)
