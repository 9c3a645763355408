curlew_module(PUBLIC curlew::io_tables nlohmann_json::nlohmann_json)
