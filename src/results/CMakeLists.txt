curlew_module(PUBLIC curlew::io_columns nlohmann_json::nlohmann_json)
