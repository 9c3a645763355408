curlew_module(PUBLIC curlew::io_files PRIVATE tomlplusplus::tomlplusplus)
