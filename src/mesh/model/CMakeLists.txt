curlew_module(PUBLIC curlew::mesh_shapes PRIVATE curlew::mesh_draft)
