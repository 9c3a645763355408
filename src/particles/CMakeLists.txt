curlew_module(PUBLIC curlew::config curlew::io_columns curlew::physics curlew::mesh_read curlew::results)
